# Every method on one leaderboard, and the experiments on the digits.

from lapex.studies.survey.stages import EnterRound, EnterSurvey, PrepareSurvey, RunExperiment
from lapex.studies.survey.study import STUDY

SPLIT = "|".join(plan.config.survey.split_jobs) or "(?!)"
"""A pattern for the entries and the experiments whose runs are joined from parts."""


include: "functions/survey.smk"


ruleorder: join_survey > enter_survey
ruleorder: join_experiment > run_experiment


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


use rule enter_survey as enter_round with:
    output:
        "results/{scale}/parts/{problem}/{explorer}/{seeds}/round.npz",
    log:
        "results/{scale}/logs/survey/{explorer}/{seeds}/{problem}.log",
    priority: priority_of(EnterRound)
    resources:
        **resources_of(EnterRound),
    params:
        **params_of(EnterRound),


use rule run_experiment as run_experiment_seed with:
    output:
        "results/{scale}/parts/{problem}/{explorer}/{seeds}/experiment.npz",
    log:
        "results/{scale}/logs/{problem}/{explorer}/{seeds}/part.log",


rule join_survey:
    input:
        parts_of(EnterSurvey),
    output:
        "results/{scale}/runs/{problem}/{explorer}/{seeds}/survey.npz",
    log:
        "results/{scale}/logs/{problem}/{explorer}/{seeds}/survey.log",
    wildcard_constraints:
        explorer=SPLIT,
    priority: 70
    localrule: True
    threads: 1
    resources:
        **LIGHT,
    params:
        **params_of(EnterSurvey),
    script:
        "../scripts/survey/join_parts.py"


use rule join_survey as join_experiment with:
    input:
        parts_of(RunExperiment),
    output:
        "results/{scale}/runs/{problem}/{explorer}/{seeds}/experiment.npz",
    log:
        "results/{scale}/logs/{problem}/{explorer}/{seeds}/experiment.log",
    params:
        **params_of(RunExperiment),


rule survey:
    input:
        expand(TABLE, stem=STUDY.items("tables"), folder=plan.scale),
        expand(FIGURE, stem=STUDY.items("figures"), folder=plan.scale),
