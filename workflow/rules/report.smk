# One rule for each table and figure, and the report. All of it rebuilds from the runs in seconds.

from lapex.pipeline.catalogue import in_report
from lapex.pipeline.study import Item
from lapex.report import page_inputs

CLAIMS_TABLE = Item("claims", "lapex.report.claims_table", "Which claims hold")
CAPTION = "../report/caption.rst"
REPORT_FILES = (*THESIS_VALUES, *TEMPLATES)


include: "functions/report.smk"


rule aggregate_scores:
    input:
        lambda wildcards: runs_read_by(table_of(wildcards), wildcards.folder),
    output:
        "results/{folder}/scores/{name}.csv",
    log:
        "results/{folder}/logs/scores/{name}.log",
    priority: 70
    localrule: True
    threads: 1
    resources:
        **LIGHT,
    params:
        seeds=plan.selection.seeds,
        item=table_of,
        settings=lambda w: page_inputs.table_settings(plan, w.folder, table_of(w)),
        code=lambda w: code_of("report/aggregate_scores.py", table_of(w).module)(w),
    script:
        "../scripts/report/aggregate_scores.py"


for table in catalogue.tables.values():

    rule:
        name:
            f"make_{table.stem}"
        input:
            scores=lambda w, table=table: score_file(table, w.folder),
            reference_runs=lambda w, table=table: joining_runs(table, w.folder),
        output:
            reported(TABLE, table, ".csv"),
        log:
            f"results/{{folder}}/logs/{table.stem}.log",
        priority: 70
        localrule: True
        threads: 1
        resources:
            **LIGHT,
        params:
            item=table,
            settings=lambda w, table=table: page_inputs.table_settings(plan, w.folder, table),
            code=code_of("report/make_table.py", table.module, data=THESIS_VALUES),
        script:
            "../scripts/report/make_table.py"


for figure in catalogue.figures.values():

    rule:
        name:
            f"make_{figure.stem}"
        input:
            lambda wildcards, figure=figure: runs_read_by(figure, wildcards.folder),
        output:
            reported(FIGURE, figure, ".png"),
        log:
            f"results/{{folder}}/logs/{figure.stem}.log",
        priority: 70
        localrule: True
        threads: 1
        resources:
            **LIGHT,
        params:
            item=figure,
            code=code_of("report/make_figure.py", figure.module, data=THESIS_VALUES),
        script:
            "../scripts/report/make_figure.py"


# Each table and figure is a target, unless its study has a target of that name.
for study in catalogue.studies:
    for kind, paths in (("tables", TABLE), ("figures", FIGURE)):
        for stem in [stem for stem in study.items(kind) if stem not in study.targets]:

            rule:
                name:
                    stem
                input:
                    lambda wildcards, study=study, stem=stem: check_methods(study, stem),
                    expand(paths, stem=stem, folder=plan.scale),


rule judge_claims:
    input:
        scores=expand(
            rules.aggregate_scores.output, name=catalogue.claim_scores, allow_missing=True
        ),
        runs=lambda wildcards: plan.paths(wildcards.folder, catalogue.resampled_runs),
    output:
        reported(TABLE, CLAIMS_TABLE, ".csv"),
    log:
        "results/{folder}/logs/claims.log",
    priority: 70
    localrule: True
    threads: 1
    resources:
        **LIGHT,
    params:
        item=CLAIMS_TABLE,
        timings=lambda wildcards: page_inputs.finished_timings(plan, wildcards.folder),
        code=code_of("report/judge_claims.py", *catalogue.modules("study", "claims")),
    script:
        "../scripts/report/judge_claims.py"


rule claims:
    input:
        expand(TABLE, stem="claims", folder=plan.scale),


rule write_report:
    input:
        parts=parts_of_report,
        scores=lambda w: expand(
            rules.aggregate_scores.output, name=catalogue.tables_by_scores(w.folder), **w
        ),
        runs=lambda wildcards: page_inputs.report_runs(plan, wildcards.folder),
    output:
        "report/{folder}/index.html",
    log:
        "results/{folder}/logs/report.log",
    localrule: True
    threads: 1
    resources:
        **LIGHT,
    params:
        context=lambda wildcards: page_inputs.context(plan, wildcards.folder),
        code=code_of("report/write_report.py", *modules_of_report(), data=REPORT_FILES),
    script:
        "../scripts/report/write_report.py"


# It declares no inputs or outputs, so it always runs, and takes none of a running DAG's locks.
rule report_so_far:
    log:
        f"results/{plan.scale}/logs/report_so_far.log",
    localrule: True
    threads: 1
    resources:
        **LIGHT,
    params:
        call=arguments_of_plan,
    script:
        "../scripts/report/report_so_far.py"
