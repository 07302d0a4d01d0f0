# Every method on one leaderboard, and the slides' experiments. report.smk has the `survey` target.


rule prepare_survey:
    output:
        "results/{scale}/data/survey_{seeds}.npz",
    log:
        "results/{scale}/logs/survey/data_{seeds}.log",
    priority: 60
    threads: 1
    resources:
        **LIGHT,
    params:
        seeds=lambda wildcards: read_seeds(wildcards.seeds),
        digit_rows=plan.study.survey.digit_rows,
        code=code_hash("lapex.jobs.survey_data"),
    script:
        "../scripts/prepare_survey.py"


rule enter_survey:
    input:
        rules.prepare_survey.output,
    output:
        "results/{scale}/runs/{problem}/{explorer}/{seeds}/survey.npz",
    log:
        "results/{scale}/logs/{problem}/{explorer}/{seeds}/survey.log",
    priority: of_file(plan.priority, "survey")
    threads: 1
    resources:
        **run_resources("survey"),
    params:
        **run_params("survey"),
    script:
        "../scripts/enter_survey.py"


rule run_experiment:
    input:
        rules.prepare_survey.output,
    output:
        "results/{scale}/runs/{problem}/{explorer}/{seeds}/experiment.npz",
    log:
        "results/{scale}/logs/{problem}/{explorer}/{seeds}/experiment.log",
    priority: 45
    threads: 1
    resources:
        **run_resources("experiment"),
    params:
        **run_params("experiment"),
    script:
        "../scripts/run_experiment.py"
