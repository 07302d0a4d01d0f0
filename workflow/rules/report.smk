"""One rule for each table and figure, and the report. All of it rebuilds from the runs in seconds."""

TABLE = ["results/{study}/tables/{stem}." + suffix for suffix in ("csv", "md", "tex")]
FIGURE = ["figures/{study}/{stem}." + suffix for suffix in ("png", "pdf")]


rule aggregate_scores:
    input:
        lambda wildcards: plan.inputs(wildcards.study, needs.SCORES[wildcards.name]),
    output:
        "results/{study}/scores/{name}.csv",
    log:
        "results/{study}/logs/scores/{name}.log",
    localrule: True
    priority: 70
    threads: 1
    resources:
        **LIGHT,
    params:
        seeds=plan.selection.seeds,
        steps=lambda wildcards: plan.coverage_steps(wildcards.study, wildcards.name),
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
            expand(TABLE, stem=stem, allow_missing=True),
        log:
            f"results/{{study}}/logs/{stem}.log",
        localrule: True
        priority: 70
        threads: 1
        resources:
            **LIGHT,
        params:
            stem=stem,
            steps=table_steps(stem),
            code=code_hash(
                "lapex.reporting.table_files", f"lapex.reporting.tables.{stem}", data="reporting/*.csv"
            ),
        script:
            "../scripts/make_table.py"

    rule:
        name:
            stem
        input:
            expand(TABLE, stem=stem, study=plan.scale),


for stem, need in needs.FIGURES.items():

    rule:
        name:
            f"make_{stem}"
        input:
            needed(need),
        output:
            expand(FIGURE, stem=stem, allow_missing=True),
        log:
            f"results/{{study}}/logs/{stem}.log",
        localrule: True
        priority: 70
        threads: 1
        resources:
            **LIGHT,
        params:
            stem=stem,
            code=code_hash("lapex.reporting.figure_files", f"lapex.reporting.figures.{stem}"),
        script:
            "../scripts/make_figure.py"

    rule:
        name:
            stem
        input:
            expand(FIGURE, stem=stem, study=plan.scale),


rule write_report:
    input:
        tables=expand(TABLE, stem=needs.TABLES, allow_missing=True),
        figures=expand(FIGURE, stem=needs.FIGURES, allow_missing=True),
        runs=needed(needs.everything),
        benchmark=lambda wildcards: plan.finished_benchmark(wildcards.study),
    output:
        "report/{study}/index.html",
    log:
        "results/{study}/logs/report.log",
    localrule: True
    threads: 1
    resources:
        **LIGHT,
    params:
        departures=lambda wildcards: plan.departures(wildcards.study),
        code=code_hash("lapex.reporting.report", data="reporting/templates/*.*"),
    script:
        "../scripts/write_report.py"
