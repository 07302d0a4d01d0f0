# The `explore` target, for a user's own environment.

from lapex.studies.own_environment.stages import (
    ExploreOwnEnvironment,
    PlanInOwnModel,
    ScoreOwnExploration,
)

environment = plan.user_study

RUN_BUFFER = environment.path("buffers/{explorer}/seed_{seed}.npz")
SCORED = environment.path("runs/{explorer}/seed_{seed}.npz")
RETURNS = environment.path("returns/{explorer}/seed_{seed}.npz")
RUN_MODELS = [
    environment.path("models/{explorer}/seed_{seed}/dynamics.npz"),
    environment.path("models/{explorer}/seed_{seed}/termination.npz"),
]
EVERY_RUN = {"explorer": environment.explorers, "seed": environment.seeds}


rule explore_own_environment:
    output:
        RUN_BUFFER,
    log:
        environment.path("logs/{explorer}/seed_{seed}/exploration.log"),
    threads: plan.config.compute.threads
    resources:
        **resources_of(ExploreOwnEnvironment),
    params:
        **params_of(ExploreOwnEnvironment),
    script:
        "../scripts/own_environment/explore_own_environment.py"


rule score_own_exploration:
    input:
        buffer=RUN_BUFFER,
        everyone=expand(RUN_BUFFER, **EVERY_RUN),
    output:
        SCORED,
    log:
        environment.path("logs/{explorer}/seed_{seed}/scoring.log"),
    threads: 1
    resources:
        **resources_of(ScoreOwnExploration),
    params:
        **params_of(ScoreOwnExploration),
    script:
        "../scripts/own_environment/score_own_exploration.py"


rule plan_in_own_model:
    input:
        RUN_BUFFER,
    output:
        returns=RETURNS,
        models=RUN_MODELS,
    log:
        environment.path("logs/{explorer}/seed_{seed}/planning.log"),
    threads: 1
    resources:
        **resources_of(PlanInOwnModel),
    params:
        **params_of(PlanInOwnModel),
    script:
        "../scripts/own_environment/plan_in_own_model.py"


rule tabulate_exploration:
    input:
        runs=expand(SCORED, **EVERY_RUN),
        returns=expand(RETURNS, **EVERY_RUN),
    output:
        table=expand(TABLE, folder=environment.name, stem="explore"),
        verdict=environment.path("verdict.txt"),
        summary=environment.path("summary.txt"),
    log:
        environment.path("logs/tabulate.log"),
    localrule: True
    threads: 1
    resources:
        **LIGHT,
    params:
        scale=plan.scale,
        code=code_of("own_environment/tabulate_exploration.py"),
    script:
        "../scripts/own_environment/tabulate_exploration.py"


rule report_exploration:
    input:
        runs=expand(SCORED, **EVERY_RUN),
        returns=expand(RETURNS, **EVERY_RUN),
        buffers=expand(RUN_BUFFER, **EVERY_RUN),
        table=rules.tabulate_exploration.output.table[0],
    output:
        page=environment.report,
        curves=expand(FIGURE, folder=environment.name, stem="curves"),
        returns=expand(FIGURE, folder=environment.name, stem="returns"),
    log:
        environment.path("logs/report.log"),
    localrule: True
    threads: 1
    resources:
        **LIGHT,
    params:
        buffers=environment.path("buffers/"),
        models=environment.path("models/"),
        command=lambda wildcards: invocation.repeating_command("explore"),
        scale=plan.scale,
        code=code_of("own_environment/report_exploration.py", data=TEMPLATES),
    script:
        "../scripts/own_environment/report_exploration.py"


rule explore:
    input:
        environment.report,
        expand(RUN_MODELS, **EVERY_RUN),
