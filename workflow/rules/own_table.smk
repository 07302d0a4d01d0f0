# The `compare` target, for a user's own table.

from lapex.support.registry import TABLE_BASELINES
from lapex.studies.own_table.stages import (
    CrossValidate,
    CrossValidateBaseline,
    FitAllRows,
    PrepareTable,
    TrainNetwork,
)

comparison = plan.user_study

RUN = comparison.path("runs/{method}/{part}.npz")
RUNS = expand(RUN, method=[*comparison.methods, *comparison.baselines], part=comparison.part_files)
MODELS = expand(comparison.path("models/{method}.npz"), method=comparison.methods)


rule prepare_table:
    output:
        comparison.path("data/table.npz"),
        [comparison.path("data/test.npz")] if comparison.roles.test else [],
    log:
        comparison.path("logs/table.log"),
    localrule: True
    threads: 1
    resources:
        **resources_of(PrepareTable),
    params:
        **params_of(PrepareTable),
    script:
        "../scripts/own_table/prepare_table.py"


rule train_network:
    input:
        rules.prepare_table.output,
    output:
        comparison.path("trainings/{part}.npz"),
    log:
        comparison.path("logs/trainings/{part}.log"),
    priority: priority_of(TrainNetwork)
    threads: 1
    resources:
        **resources_of(TrainNetwork),
    params:
        **params_of(TrainNetwork),
    script:
        "../scripts/own_table/train_network.py"


rule cross_validate:
    input:
        tables=rules.prepare_table.output,
        trainings=ask(CrossValidate, CrossValidate.trainings),
    output:
        RUN,
    log:
        comparison.path("logs/{method}/{part}.log"),
    wildcard_constraints:
        method="|".join(comparison.methods) or "no_network",
        part=r"random(_seeds?_[^/]+)?|gap",
    priority: priority_of(CrossValidate)
    threads: 1
    resources:
        **resources_of(CrossValidate),
    params:
        **params_of(CrossValidate),
    script:
        "../scripts/own_table/cross_validate.py"


rule cross_validate_baseline:
    input:
        rules.prepare_table.output,
    output:
        RUN,
    log:
        comparison.path("logs/{method}/{part}.log"),
    wildcard_constraints:
        method="|".join(comparison.baselines) or "no_baseline",
        part=r"random(_seeds?_[^/]+)?|gap",
    priority: priority_of(CrossValidateBaseline)
    threads: 1
    resources:
        **resources_of(CrossValidateBaseline),
    params:
        **params_of(CrossValidateBaseline),
    script:
        "../scripts/own_table/cross_validate_baseline.py"


rule fit_all_rows:
    input:
        table=rules.prepare_table.output[0],
        trainings=ask(FitAllRows, FitAllRows.trainings),
    output:
        comparison.path("models/{method}.npz"),
    log:
        comparison.path("logs/{method}/final.log"),
    threads: 1
    resources:
        **resources_of(FitAllRows),
    params:
        **params_of(FitAllRows),
    script:
        "../scripts/own_table/fit_all_rows.py"


if comparison.predictions:

    rule predict_rows:
        input:
            table=rules.prepare_table.output[0],
            models=MODELS,
            runs=RUNS,
        output:
            comparison.predictions,
        log:
            comparison.path("logs/predict.log"),
        localrule: True
        threads: 1
        resources:
            **LIGHT,
        params:
            options=lambda wildcards: comparison.options.model_dump(),
            new_rows=lambda wildcards: tuple(comparison.new_rows),
            digest=comparison.new_digest,
            methods=comparison.methods,
            code=code_of(
                "own_table/predict_rows.py", *(entry.module for entry in TABLE_BASELINES.values())
            ),
        script:
            "../scripts/own_table/predict_rows.py"


rule tabulate_comparison:
    input:
        RUNS,
    output:
        table=expand(TABLE, folder=comparison.name, stem="compare"),
        verdict=comparison.path("verdict.txt"),
        summary=comparison.path("summary.txt"),
        predictions=comparison.path("predictions/held_out.csv"),
    log:
        comparison.path("logs/tabulate.log"),
    localrule: True
    threads: 1
    resources:
        **LIGHT,
    params:
        source=lambda wildcards: comparison.context()["source"],
        cautions=lambda wildcards: comparison.warnings,
        scale=plan.scale,
        code=code_of("own_table/tabulate_comparison.py"),
    script:
        "../scripts/own_table/tabulate_comparison.py"


rule report_comparison:
    input:
        runs=RUNS,
        table=rules.tabulate_comparison.output.table[0],
    output:
        page=comparison.report,
        figures=[
            path
            for stem in ("predicted", "splits", "calibration")
            for path in expand(FIGURE, folder=comparison.name, stem=stem)
        ],
    log:
        comparison.path("logs/report.log"),
    localrule: True
    threads: 1
    resources:
        **LIGHT,
    params:
        context=lambda wildcards: comparison.context(),
        command=lambda wildcards: invocation.repeating_command("compare"),
        scale=plan.scale,
        code=code_of("own_table/report_comparison.py", data=TEMPLATES),
    script:
        "../scripts/own_table/report_comparison.py"


rule compare:
    input:
        comparison.report,
        MODELS,
        comparison.predictions,
