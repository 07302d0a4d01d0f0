# Chapter 3. It is cheap, so it comes first.


rule prepare_data:
    output:
        "results/{scale}/data/{problem}/{seeds}.npz",
    log:
        "results/{scale}/logs/{problem}/data_{seeds}.log",
    priority: 60
    threads: 1
    resources:
        **LIGHT,
    params:
        seeds=lambda wildcards: read_seeds(wildcards.seeds),
        code=lambda wildcards: plan.data_code(wildcards.problem),
    script:
        "../scripts/prepare_data.py"


rule train_estimator:
    input:
        "results/{scale}/data/{problem}/{seeds}.npz",
    output:
        "results/{scale}/runs/{problem}/{explorer}/{seeds}/predictions.npz",
    log:
        "results/{scale}/logs/{problem}/{explorer}/{seeds}/predictions.log",
    priority: 50
    threads: 1
    resources:
        **run_resources("predictions"),
    params:
        **run_params("predictions"),
    script:
        "../scripts/train_estimator.py"


rule compute_metrics:
    input:
        "results/{scale}/runs/{problem}/{explorer}/{seeds}/predictions.npz",
    output:
        "results/{scale}/runs/{problem}/{explorer}/{seeds}/metrics.npz",
    log:
        "results/{scale}/logs/{problem}/{explorer}/{seeds}/metrics.log",
    priority: 60
    threads: 1
    resources:
        **run_resources("metrics"),
    params:
        **run_params("metrics"),
    script:
        "../scripts/compute_metrics.py"


rule illustrate_curvature:
    input:
        "results/{scale}/data/{problem}/{seeds}.npz",
    output:
        "results/{scale}/runs/{problem}/{explorer}/{seeds}/curvature.npz",
    log:
        "results/{scale}/logs/{problem}/{explorer}/{seeds}/curvature.log",
    priority: 50
    threads: 1
    resources:
        **run_resources("curvature"),
    params:
        **run_params("curvature"),
    script:
        "../scripts/illustrate_curvature.py"
