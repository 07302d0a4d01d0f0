# Chapter 4. Each long job writes checkpoints to a side file, and carries on from them.

from lapex.studies.exploration.stages import (
    Calibrate,
    Evaluate,
    EvaluateTogether,
    Explore,
    ExploreVariant,
    MeasureTaskError,
    PlanTaskTransitions,
    Retest,
    TryModel,
)

BUFFER = "results/{scale}/buffers/{problem}/{explorer}/{seeds}.npz"
EVALUATION = "results/{scale}/runs/{problem}/{explorer}/{seeds}/evaluation_{step}.npz"
EVALUATED_APART = [
    name for name, settings in plan.config.environments.items() if not settings.evaluate_together
]


include: "functions/exploration.smk"


rule explore_environment:
    output:
        run="results/{scale}/runs/{problem}/{explorer}/{seeds}/exploration.npz",
        buffer=BUFFER,
    log:
        "results/{scale}/logs/{problem}/{explorer}/{seeds}/exploration.log",
    priority: priority_of(Explore)
    threads: plan.config.compute.threads
    resources:
        **resources_of(Explore),
    params:
        **params_of(Explore),
    script:
        "../scripts/exploration/explore_environment.py"


rule explore_variant:
    output:
        "results/{scale}/runs/{problem}/{explorer}/{seeds}/variant.npz",
    log:
        "results/{scale}/logs/{problem}/{explorer}/{seeds}/variant.log",
    priority: priority_of(ExploreVariant)
    threads: plan.config.compute.threads
    resources:
        **resources_of(ExploreVariant),
    params:
        **params_of(ExploreVariant),
    script:
        "../scripts/exploration/explore_variant.py"


rule evaluate_checkpoint:
    input:
        buffer=BUFFER,
    output:
        EVALUATION,
    log:
        "results/{scale}/logs/{problem}/{explorer}/{seeds}/evaluation_{step}.log",
    wildcard_constraints:
        problem="|".join(EVALUATED_APART) or "(?!)",
    priority: priority_of(Evaluate)
    threads: plan.config.compute.threads
    resources:
        **resources_of(Evaluate),
    params:
        **params_of(Evaluate),
    script:
        "../scripts/exploration/evaluate_checkpoint.py"


# Where an evaluation takes only seconds, one job does all of a run's checkpoints.
for problem, settings in plan.config.environments.items():
    if settings.evaluate_together:

        rule:
            name:
                f"evaluate_{problem}"
            input:
                buffer=BUFFER,
            output:
                expand(EVALUATION, step=settings.checkpoints, allow_missing=True),
            log:
                "results/{scale}/logs/{problem}/{explorer}/{seeds}/evaluations.log",
            wildcard_constraints:
                problem=problem,
            priority: priority_of(EvaluateTogether)
            threads: plan.config.compute.threads
            resources:
                **resources_of(EvaluateTogether),
            params:
                **params_of(EvaluateTogether),
            script:
                "../scripts/exploration/evaluate_checkpoint.py"


rule retest_evaluator:
    input:
        buffer=BUFFER,
    output:
        "results/{scale}/runs/{problem}/{explorer}/{seeds}/retest_{step}.npz",
    log:
        "results/{scale}/logs/{problem}/{explorer}/{seeds}/retest_{step}.log",
    priority: priority_of(Retest)
    threads: plan.config.compute.threads
    resources:
        **resources_of(Retest),
    params:
        **params_of(Retest),
    script:
        "../scripts/exploration/retest_evaluator.py"


rule plan_task_transitions:
    output:
        "results/{scale}/runs/{problem}/{explorer}/{seeds}/task_transitions.npz",
    log:
        "results/{scale}/logs/{problem}/{explorer}/{seeds}/task_transitions.log",
    priority: priority_of(PlanTaskTransitions)
    threads: 1
    resources:
        **resources_of(PlanTaskTransitions),
    params:
        **params_of(PlanTaskTransitions),
    script:
        "../scripts/exploration/plan_task_transitions.py"


rule measure_task_error:
    input:
        buffer=BUFFER,
        task_transitions=test_set_of(MeasureTaskError),
    output:
        "results/{scale}/runs/{problem}/{explorer}/{seeds}/task_error.npz",
    log:
        "results/{scale}/logs/{problem}/{explorer}/{seeds}/task_error.log",
    priority: priority_of(MeasureTaskError)
    threads: plan.config.compute.threads
    resources:
        **resources_of(MeasureTaskError),
    params:
        **params_of(MeasureTaskError),
    script:
        "../scripts/exploration/measure_task_error.py"


rule calibrate_model:
    input:
        buffer=BUFFER,
        task_transitions=test_set_of(Calibrate),
    output:
        "results/{scale}/runs/{problem}/{explorer}/{seeds}/calibration.npz",
    log:
        "results/{scale}/logs/{problem}/{explorer}/{seeds}/calibration.log",
    priority: priority_of(Calibrate)
    threads: plan.config.compute.threads
    resources:
        **resources_of(Calibrate),
    params:
        **params_of(Calibrate),
    script:
        "../scripts/exploration/calibrate_model.py"


rule try_model:
    input:
        buffer=shared_buffer,
    output:
        "results/{scale}/runs/{problem}/{explorer}/{seeds}/trial.npz",
    log:
        "results/{scale}/logs/{problem}/{explorer}/{seeds}/trial.log",
    priority: priority_of(TryModel)
    threads: plan.config.compute.threads
    resources:
        **resources_of(TryModel),
    params:
        **params_of(TryModel),
    script:
        "../scripts/exploration/try_model.py"


rule render_videos:
    input:
        unpack(video_runs),
    output:
        **{stem: f"figures/{{folder}}/{stem}.gif" for stem in catalogue.videos},
    log:
        "results/{folder}/logs/videos.log",
    priority: 70
    localrule: True
    threads: 1
    resources:
        **LIGHT,
    params:
        code=code_of("exploration/render_videos.py"),
    script:
        "../scripts/exploration/render_videos.py"


rule videos:
    input:
        expand(rules.render_videos.output, folder=plan.scale),


# It declares no outputs, so it always runs, and Snakemake keeps its page when it fails.
rule check_gpu:
    input:
        [] if plan.has_gpu else refuse_without_a_gpu,
    log:
        "results/thesis/logs/check_gpu.log",
    threads: plan.config.compute.threads
    resources:
        gpu=1,
        mem_mb=24000,
        runtime=30,
        expected_s=300,
    params:
        checkout=lambda wildcards: plan.checkout,
    script:
        "../scripts/exploration/check_gpu.py"


rule utility_sizes:
    input:
        f"results/{plan.scale}/buffers/half_cheetah/correlated/seed_0.npz",
    output:
        f"results/{plan.scale}/utility_sizes.md",
    log:
        f"results/{plan.scale}/logs/utility_sizes.log",
    threads: 2
    resources:
        gpu=0,
        mem_mb=4000,
        runtime=60,
        expected_s=600,
    params:
        exploration=full_size_exploration,
        rows=2000,
        code=utility_sizes_code,
    script:
        "../scripts/exploration/measure_utilities.py"
