# Active learning: a run for each method and each way to choose the rows to label.

from lapex.studies.active_learning.stages import LearnActively, PreparePools


rule prepare_pools:
    output:
        "results/{scale}/data/pools_{seeds}.npz",
    log:
        "results/{scale}/logs/active_learning/pools_{seeds}.log",
    priority: priority_of(PreparePools)
    threads: 1
    resources:
        **resources_of(PreparePools),
    params:
        **params_of(PreparePools),
    script:
        "../scripts/active_learning/prepare_pools.py"


rule learn_actively:
    input:
        rules.prepare_pools.output,
    output:
        "results/{scale}/runs/{problem}/{explorer}/{seeds}/curves.npz",
    log:
        "results/{scale}/logs/{problem}/{explorer}/{seeds}/curves.log",
    priority: priority_of(LearnActively)
    threads: 1
    resources:
        **resources_of(LearnActively),
    params:
        **params_of(LearnActively),
    script:
        "../scripts/active_learning/learn_actively.py"


rule active_learning:
    input:
        expand(TABLE, stem="table_s_4", folder=plan.scale),
        expand(FIGURE, stem=["figure_s_17", "figure_s_21"], folder=plan.scale),
