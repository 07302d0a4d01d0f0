# The committed runs: rebuild from them, see what they lack, and add to them.

from lapex.pipeline.costs import RECORDED
from lapex.pipeline.runs import reference_files


rule reference:
    input:
        (
            "report/reference/index.html"
            if reference_files()
            else refusing("reference needs results/reference/runs, as a clone of lapex has.")
        ),
        expand(rules.tabulate_benchmark.output, folder="reference"),
        RECORDED,
        # The docs describe all the runs, so a narrowed call leaves them alone.
        [] if plan.selection.is_narrowed else "docs/results.md",
        # Git ignores these, so asking for them makes a fresh clone rebuild the tables.
        reference_scores,


# It also rewrites a part of README.md. That is no output, since Snakemake deletes those first.
rule write_results:
    input:
        scores=(
            refusing("docs/results.md describes all the runs, so its call can't be narrowed.")
            if plan.selection.is_narrowed
            else reference_scores
        ),
        claims="results/reference/tables/claims.csv",
    output:
        "docs/results.md",
    log:
        "results/reference/logs/results.log",
    localrule: True
    threads: 1
    resources:
        **LIGHT,
    params:
        timings=lambda wildcards: page_inputs.finished_timings(plan, "reference"),
        code=code_of("report/write_results.py", *modules_of_report(), data=REPORT_FILES),
    script:
        "../scripts/report/write_results.py"


rule record_seconds:
    input:
        lambda wildcards: [file.path("reference") for file in reference_files()],
    output:
        RECORDED,
    log:
        "results/reference/logs/seconds.log",
    localrule: True
    threads: 1
    resources:
        **LIGHT,
    params:
        checkout=lambda wildcards: plan.checkout,
        outdated=lambda wildcards: page_inputs.outdated_rows(plan, "reference"),
        code=code_of("report/record_seconds.py"),
    script:
        "../scripts/report/record_seconds.py"


rule missing_reference:
    input:
        missing_runs,


rule update_reference:
    log:
        "results/reference/logs/update_reference.log",
    localrule: True
    threads: 1
    resources:
        **LIGHT,
    params:
        call=arguments_of_plan,
    script:
        "../scripts/report/update_reference.py"
