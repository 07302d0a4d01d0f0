# The committed runs: rebuild from them, see what they lack, and add to them.


rule reference:
    input:
        (
            "report/reference/index.html"
            if reference_files()
            else refusing("reference needs results/reference/runs, as a clone of lapex has.")
        ),
        expand(rules.tabulate_benchmark.output, study="reference"),
        # Git ignores these, so asking for them makes a fresh clone rebuild the tables.
        expand(rules.aggregate_scores.output, study="reference", name=needs.SCORES),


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
        plan=lambda wildcards: plan,
    script:
        "../scripts/update_reference.py"
