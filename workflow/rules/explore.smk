# A user's own environment. `own` is its plan: see lapex.planning.own_environment.

BUFFER = own.path("buffers/{explorer}/seed_{seed}.npz")
SCORED = own.path("runs/{explorer}/seed_{seed}.npz")


rule explore_own_environment:
    output:
        BUFFER,
    log:
        own.path("logs/{explorer}/seed_{seed}/exploration.log"),
    threads: plan.study.compute.threads
    resources:
        gpu=0,
        mem_mb=2000,
        runtime=lambda wildcards: time_limit_minutes(own.seconds(wildcards.explorer)),
        expected_s=lambda wildcards: own.seconds(wildcards.explorer),
    params:
        settings=lambda wildcards: own.settings(wildcards.explorer),
        code=lambda wildcards: own.code(wildcards.explorer),
        seeds=lambda wildcards: [int(wildcards.seed)],
        checkpoint=own.path("checkpoints/{explorer}/seed_{seed}"),
    script:
        "../scripts/explore_own_environment.py"


rule score_own_exploration:
    input:
        own=BUFFER,
        everyone=of_every_run(BUFFER),
    output:
        SCORED,
    log:
        own.path("logs/{explorer}/seed_{seed}/scoring.log"),
    threads: 1
    resources:
        **LIGHT,
    params:
        settings=lambda wildcards: own.scoring(wildcards.explorer),
        code=code_hash("lapex.jobs.own_scoring", "lapex.estimators.ensemble"),
        digest=lambda wildcards: own.digest_of_runs(),
        seeds=lambda wildcards: [int(wildcards.seed)],
    script:
        "../scripts/score_own_exploration.py"


rule tabulate_exploration:
    input:
        of_every_run(SCORED),
    output:
        table=expand(TABLE, study=own.name, stem="explore"),
        verdict=own.path("verdict.txt"),
    log:
        own.path("logs/tabulate.log"),
    localrule: True
    threads: 1
    resources:
        **LIGHT,
    params:
        scale=plan.scale,
        code=code_hash("lapex.reporting.own.exploration"),
    script:
        "../scripts/tabulate_exploration.py"


rule report_exploration:
    input:
        runs=of_every_run(SCORED),
        buffers=of_every_run(BUFFER),
        table=rules.tabulate_exploration.output.table[0],
    output:
        page=own.report,
        figures=expand(FIGURE, study=own.name, stem="curves"),
    log:
        own.path("logs/report.log"),
    localrule: True
    threads: 1
    resources:
        **LIGHT,
    params:
        buffers=own.path("buffers/"),
        command=lambda wildcards: own_command(workflow, plan, own),
        scale=plan.scale,
        code=code_hash("lapex.reporting.own.exploration", data="reporting/templates/*.*"),
    script:
        "../scripts/report_exploration.py"


rule explore:
    input:
        own.report,
