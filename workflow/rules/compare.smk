# A user's own table. `own` is its plan: see lapex.planning.comparison.

RUNS = expand(own.path("runs/{method}/{part}.npz"), method=own.methods, part=own.parts)
MODELS = expand(own.path("models/{method}.npz"), method=own.methods)


# The user's file is a parameter and not an input, where a brace in its name would be a wildcard.
rule prepare_table:
    output:
        own.path("data/table.npz"),
    log:
        own.path("logs/table.log"),
    localrule: True
    threads: 1
    resources:
        **LIGHT,
    params:
        options=lambda wildcards: own.options,
        digest=own.digest,
        code=code_hash("lapex.jobs.table"),
    script:
        "../scripts/prepare_table.py"


rule cross_validate:
    input:
        rules.prepare_table.output,
    output:
        own.path("runs/{method}/{part}.npz"),
    log:
        own.path("logs/{method}/{part}.log"),
    wildcard_constraints:
        part="random|gap",
    priority: lambda wildcards: len(own.seeds(wildcards.part))
    threads: 1
    resources:
        **fit_resources(lambda wildcards: wildcards.part),
    params:
        **fit_params(lambda wildcards: wildcards.part),
    script:
        "../scripts/cross_validate.py"


rule fit_all_rows:
    input:
        rules.prepare_table.output,
    output:
        own.path("models/{method}.npz"),
    log:
        own.path("logs/{method}/final.log"),
    threads: 1
    resources:
        **fit_resources(lambda wildcards: "final"),
    params:
        **fit_params(lambda wildcards: "final"),
    script:
        "../scripts/fit_all_rows.py"


if own.predictions:

    rule predict_rows:
        input:
            table=rules.prepare_table.output[0],
            models=MODELS,
        output:
            own.predictions,
        log:
            own.path("logs/predict.log"),
        localrule: True
        threads: 1
        resources:
            **LIGHT,
        params:
            options=lambda wildcards: own.options,
            new_rows=lambda wildcards: own.new_rows,
            digest=own.new_digest,
            methods=own.methods,
        script:
            "../scripts/predict_rows.py"


rule tabulate_comparison:
    input:
        RUNS,
    output:
        table=expand(TABLE, study=own.name, stem="compare"),
        verdict=own.path("verdict.txt"),
        predictions=own.path("predictions/held_out.csv"),
    log:
        own.path("logs/tabulate.log"),
    localrule: True
    threads: 1
    resources:
        **LIGHT,
    params:
        source=lambda wildcards: own.context()["source"],
        scale=plan.scale,
        code=code_hash("lapex.reporting.own.comparison"),
    script:
        "../scripts/tabulate_comparison.py"


rule report_comparison:
    input:
        runs=RUNS,
        table=rules.tabulate_comparison.output.table[0],
    output:
        page=own.report,
        figures=[
            path
            for stem in ("splits", "calibration")
            for path in expand(FIGURE, study=own.name, stem=stem)
        ],
    log:
        own.path("logs/report.log"),
    localrule: True
    threads: 1
    resources:
        **LIGHT,
    params:
        context=lambda wildcards: own.context(),
        command=lambda wildcards: own_command(workflow, plan, own),
        scale=plan.scale,
        code=code_hash("lapex.reporting.own.comparison_report", data="reporting/templates/*.*"),
    script:
        "../scripts/report_comparison.py"


rule compare:
    input:
        own.report,
        MODELS,
        own.predictions,
