# The `compare` target, for a user's own table.

from lapex.studies.own_table.stages import CrossValidate, FitAllRows

comparison = plan.user_study

RUNS = expand(
    comparison.path("runs/{method}/{part}.npz"), method=comparison.methods, part=comparison.parts
)
MODELS = expand(comparison.path("models/{method}.npz"), method=comparison.methods)


# The user's file is a parameter and not an input, where a brace in its name would be a wildcard.
rule prepare_table:
    output:
        comparison.path("data/table.npz"),
    log:
        comparison.path("logs/table.log"),
    localrule: True
    threads: 1
    resources:
        **LIGHT,
    params:
        options=lambda wildcards: comparison.options,
        digest=comparison.digest,
        code=computing_code_of("own_table/prepare_table.py"),
    script:
        "../scripts/own_table/prepare_table.py"


rule cross_validate:
    input:
        rules.prepare_table.output,
    output:
        comparison.path("runs/{method}/{part}.npz"),
    log:
        comparison.path("logs/{method}/{part}.log"),
    wildcard_constraints:
        part="random|gap",
    priority: priority_of(CrossValidate)
    threads: 1
    resources:
        **resources_of(CrossValidate),
    params:
        **params_of(CrossValidate),
        digest=comparison.digest,
    script:
        "../scripts/own_table/cross_validate.py"


rule fit_all_rows:
    input:
        rules.prepare_table.output,
    output:
        comparison.path("models/{method}.npz"),
    log:
        comparison.path("logs/{method}/final.log"),
    threads: 1
    resources:
        **resources_of(FitAllRows),
    params:
        **params_of(FitAllRows),
        digest=comparison.digest,
    script:
        "../scripts/own_table/fit_all_rows.py"


if comparison.predictions:

    rule predict_rows:
        input:
            table=rules.prepare_table.output[0],
            models=MODELS,
        output:
            comparison.predictions,
        log:
            comparison.path("logs/predict.log"),
        localrule: True
        threads: 1
        resources:
            **LIGHT,
        params:
            options=lambda wildcards: comparison.options,
            new_rows=lambda wildcards: comparison.new_rows,
            digest=comparison.new_digest,
            methods=comparison.methods,
            code=code_of("own_table/predict_rows.py"),
        script:
            "../scripts/own_table/predict_rows.py"


rule tabulate_comparison:
    input:
        RUNS,
    output:
        table=expand(TABLE, folder=comparison.name, stem="compare"),
        verdict=comparison.path("verdict.txt"),
        predictions=comparison.path("predictions/held_out.csv"),
    log:
        comparison.path("logs/tabulate.log"),
    localrule: True
    threads: 1
    resources:
        **LIGHT,
    params:
        source=lambda wildcards: comparison.context()["source"],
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
            for stem in ("splits", "calibration")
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
        command=lambda wildcards: repeating_command(workflow, plan, "compare"),
        scale=plan.scale,
        code=code_of("own_table/report_comparison.py", data="reporting/templates/*.*"),
    script:
        "../scripts/own_table/report_comparison.py"


rule compare:
    input:
        comparison.report,
        MODELS,
        comparison.predictions,
