# One rule for each table and figure, and the report. All of it rebuilds from the runs in seconds.

TABLE = [f"results/{{study}}/tables/{{stem}}.{suffix}" for suffix in ("csv", "md", "tex")]
FIGURE = [f"figures/{{study}}/{{stem}}.{suffix}" for suffix in ("png", "pdf", "csv")]


rule aggregate_scores:
    input:
        lambda wildcards: plan.inputs(wildcards.study, needs.SCORES[wildcards.name]),
    output:
        "results/{study}/scores/{name}.csv",
    log:
        "results/{study}/logs/scores/{name}.log",
    priority: 70
    localrule: True
    threads: 1
    resources:
        **LIGHT,
    params:
        seeds=plan.selection.seeds,
        steps=lambda wildcards: pages.coverage_steps(plan, wildcards.study, wildcards.name),
        code=code_hash("lapex.reporting.scores"),
    script:
        "../scripts/aggregate_scores.py"


for stem, scores in needs.TABLES.items():

    rule:
        name:
            f"make_{stem}"
        input:
            [f"results/{{study}}/scores/{scores}.csv"] if scores else [],
        output:
            reported(TABLE, stem, ".csv"),
        log:
            f"results/{{study}}/logs/{stem}.log",
        priority: 70
        localrule: True
        threads: 1
        resources:
            **LIGHT,
        params:
            stem=stem,
            caption=Caption(stem),
            steps=table_steps(stem),
            code=code_hash(
                "lapex.reporting.table_files",
                f"lapex.reporting.tables.{stem}",
                data="reporting/*.csv",
            ),
        script:
            "../scripts/make_table.py"

    rule:
        name:
            stem
        input:
            checked(stem),
            expand(TABLE, stem=stem, study=plan.scale),
            expand(FIGURE, stem=needs.SURVEY_FIGURES if stem == "survey" else [], study=plan.scale),


for stem, need in needs.FIGURES.items():

    rule:
        name:
            f"make_{stem}"
        input:
            needed(need),
        output:
            reported(FIGURE, stem, ".png"),
        log:
            f"results/{{study}}/logs/{stem}.log",
        priority: 70
        localrule: True
        threads: 1
        resources:
            **LIGHT,
        params:
            stem=stem,
            caption=Caption(stem),
            code=code_hash("lapex.reporting.figure_files", f"lapex.reporting.figures.{stem}"),
        script:
            "../scripts/make_figure.py"

    rule:
        name:
            stem
        input:
            checked(stem),
            expand(FIGURE, stem=stem, study=plan.scale),


rule judge_claims:
    input:
        scores=expand(rules.aggregate_scores.output, name=needs.CLAIMS, allow_missing=True),
    output:
        reported(TABLE, "claims", ".csv", category="Which claims hold"),
    log:
        "results/{study}/logs/claims.log",
    priority: 70
    localrule: True
    threads: 1
    resources:
        **LIGHT,
    params:
        caption=Caption("claims"),
        benchmark=lambda wildcards: pages.finished_benchmark(plan, wildcards.study),
        code=code_hash("lapex.reporting.claims.files"),
    script:
        "../scripts/judge_claims.py"


rule claims:
    input:
        expand(TABLE, stem="claims", study=plan.scale),


rule render_videos:
    input:
        unpack(lambda w: {stem: plan.inputs(w.study, need) for stem, need in needs.VIDEOS.items()}),
    output:
        **{stem: f"figures/{{study}}/{stem}.gif" for stem in needs.VIDEOS},
    log:
        "results/{study}/logs/videos.log",
    priority: 70
    localrule: True
    threads: 1
    resources:
        **LIGHT,
    params:
        code=code_hash("lapex.reporting.videos"),
    script:
        "../scripts/render_videos.py"


rule videos:
    input:
        expand(rules.render_videos.output, study=plan.scale),


rule write_report:
    input:
        parts=expand(TABLE, stem=[*needs.TABLES, "claims"], allow_missing=True)
        + expand(FIGURE, stem=needs.FIGURES, allow_missing=True)
        + list(rules.render_videos.output),
        runs=lambda wildcards: pages.report_runs(plan, wildcards.study),
    output:
        "report/{study}/index.html",
    log:
        "results/{study}/logs/report.log",
    localrule: True
    threads: 1
    resources:
        **LIGHT,
    params:
        context=lambda wildcards: pages.context(plan, wildcards.study),
        code=code_hash("lapex.reporting.report", data="reporting/templates/*.*"),
    script:
        "../scripts/write_report.py"


# It declares no inputs or outputs, so it always runs, and takes none of a running DAG's locks.
rule report_so_far:
    log:
        f"results/{plan.scale}/logs/report_so_far.log",
    localrule: True
    threads: 1
    resources:
        **LIGHT,
    params:
        plan=lambda wildcards: plan,
    script:
        "../scripts/report_so_far.py"
