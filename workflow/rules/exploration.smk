# Chapter 4. Each job checkpoints to a side file, and carries on from it.


rule explore_environment:
    output:
        "results/{scale}/runs/{problem}/{explorer}/{seeds}/exploration.npz",
        "results/{scale}/buffers/{problem}/{explorer}/{seeds}.npz",
    log:
        "results/{scale}/logs/{problem}/{explorer}/{seeds}/exploration.log",
    priority: of_file(plan.priority, "exploration")
    threads: plan.study.compute.threads
    resources:
        **run_resources("exploration"),
    params:
        **run_params("exploration"),
    script:
        "../scripts/explore_environment.py"


rule evaluate_checkpoint:
    input:
        buffer="results/{scale}/buffers/{problem}/{explorer}/{seeds}.npz",
    output:
        "results/{scale}/runs/{problem}/{explorer}/{seeds}/evaluation_{step}.npz",
    log:
        "results/{scale}/logs/{problem}/{explorer}/{seeds}/evaluation_{step}.log",
    priority: 40
    threads: plan.study.compute.threads
    resources:
        **run_resources("evaluation"),
    params:
        **run_params("evaluation"),
    script:
        "../scripts/evaluate_checkpoint.py"


rule plan_task_transitions:
    output:
        "results/{scale}/runs/{problem}/{explorer}/{seeds}/task_transitions.npz",
    log:
        "results/{scale}/logs/{problem}/{explorer}/{seeds}/task_transitions.log",
    priority: 40
    threads: 1
    resources:
        **run_resources("task_transitions"),
    params:
        **run_params("task_transitions"),
    script:
        "../scripts/plan_task_transitions.py"


rule measure_task_error:
    input:
        buffer="results/{scale}/buffers/{problem}/{explorer}/{seeds}.npz",
        task_transitions=of_file(plan.test_set, "task_error"),
    output:
        "results/{scale}/runs/{problem}/{explorer}/{seeds}/task_error.npz",
    log:
        "results/{scale}/logs/{problem}/{explorer}/{seeds}/task_error.log",
    priority: 40
    threads: plan.study.compute.threads
    resources:
        **run_resources("task_error"),
    params:
        **run_params("task_error"),
    script:
        "../scripts/measure_task_error.py"


rule calibrate_model:
    input:
        buffer="results/{scale}/buffers/{problem}/{explorer}/{seeds}.npz",
        task_transitions=of_file(plan.test_set, "calibration"),
    output:
        "results/{scale}/runs/{problem}/{explorer}/{seeds}/calibration.npz",
    log:
        "results/{scale}/logs/{problem}/{explorer}/{seeds}/calibration.log",
    priority: 40
    threads: plan.study.compute.threads
    resources:
        **run_resources("calibration"),
    params:
        **run_params("calibration"),
    script:
        "../scripts/calibrate_model.py"


rule try_model:
    input:
        buffer=of_file(plan.shared_buffer, "trial"),
    output:
        "results/{scale}/runs/{problem}/{explorer}/{seeds}/trial.npz",
    log:
        "results/{scale}/logs/{problem}/{explorer}/{seeds}/trial.log",
    priority: 40
    threads: plan.study.compute.threads
    resources:
        **run_resources("trial"),
    params:
        **run_params("trial"),
    script:
        "../scripts/try_model.py"
