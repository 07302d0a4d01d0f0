# Every method on one leaderboard, and the experiments on the digits.

from lapex.studies.survey.stages import EnterSurvey, PrepareSurvey, RunExperiment
from lapex.studies.survey.study import STUDY


rule prepare_survey:
    output:
        "results/{scale}/data/survey_{seeds}.npz",
    log:
        "results/{scale}/logs/survey/data_{seeds}.log",
    priority: priority_of(PrepareSurvey)
    threads: 1
    resources:
        **resources_of(PrepareSurvey),
    params:
        **params_of(PrepareSurvey),
    script:
        "../scripts/survey/prepare_survey.py"


rule enter_survey:
    input:
        rules.prepare_survey.output,
    output:
        "results/{scale}/runs/{problem}/{explorer}/{seeds}/survey.npz",
    log:
        "results/{scale}/logs/{problem}/{explorer}/{seeds}/survey.log",
    priority: priority_of(EnterSurvey)
    threads: 1
    resources:
        **resources_of(EnterSurvey),
    params:
        **params_of(EnterSurvey),
    script:
        "../scripts/survey/enter_survey.py"


rule run_experiment:
    input:
        rules.prepare_survey.output,
    output:
        "results/{scale}/runs/{problem}/{explorer}/{seeds}/experiment.npz",
    log:
        "results/{scale}/logs/{problem}/{explorer}/{seeds}/experiment.log",
    priority: priority_of(RunExperiment)
    threads: 1
    resources:
        **resources_of(RunExperiment),
    params:
        **params_of(RunExperiment),
    script:
        "../scripts/survey/run_experiment.py"


rule survey:
    input:
        expand(TABLE, stem=STUDY.items("tables"), folder=plan.scale),
        expand(FIGURE, stem=STUDY.items("figures"), folder=plan.scale),
