# Chapter 3.

from lapex.studies.regression.stages import (
    CompareCurvatures,
    IllustrateCurvature,
    PrepareData,
    TrainEstimator,
)


rule prepare_data:
    output:
        "results/{scale}/data/{problem}/{seeds}.npz",
    log:
        "results/{scale}/logs/{problem}/data_{seeds}.log",
    priority: priority_of(PrepareData)
    threads: 1
    resources:
        **resources_of(PrepareData),
    params:
        **params_of(PrepareData),
    script:
        "../scripts/regression/prepare_data.py"


rule train_estimator:
    input:
        "results/{scale}/data/{problem}/{seeds}.npz",
    output:
        predictions="results/{scale}/runs/{problem}/{explorer}/{seeds}/predictions.npz",
        metrics="results/{scale}/runs/{problem}/{explorer}/{seeds}/metrics.npz",
    log:
        "results/{scale}/logs/{problem}/{explorer}/{seeds}/predictions.log",
    priority: priority_of(TrainEstimator)
    threads: 1
    resources:
        **resources_of(TrainEstimator),
    params:
        **params_of(TrainEstimator),
    script:
        "../scripts/regression/train_estimator.py"


rule illustrate_curvature:
    input:
        "results/{scale}/data/{problem}/{seeds}.npz",
    output:
        "results/{scale}/runs/{problem}/{explorer}/{seeds}/curvature.npz",
    log:
        "results/{scale}/logs/{problem}/{explorer}/{seeds}/curvature.log",
    priority: priority_of(IllustrateCurvature)
    threads: 1
    resources:
        **resources_of(IllustrateCurvature),
    params:
        **params_of(IllustrateCurvature),
    script:
        "../scripts/regression/illustrate_curvature.py"


rule compare_curvatures:
    input:
        "results/{scale}/data/{problem}/{seeds}.npz",
    output:
        "results/{scale}/runs/{problem}/{explorer}/{seeds}/curvature_choices.npz",
    log:
        "results/{scale}/logs/{problem}/{explorer}/{seeds}/curvature_choices.log",
    priority: priority_of(CompareCurvatures)
    threads: 1
    resources:
        **resources_of(CompareCurvatures),
    params:
        **params_of(CompareCurvatures),
    script:
        "../scripts/regression/compare_curvatures.py"
