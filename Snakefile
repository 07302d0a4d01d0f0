# Every table, figure and the report of the thesis. README.md lists the targets.

from snakemake.utils import min_version

from lapex.planning.rules import complete_rules
from lapex.planning.start import start

min_version("9.27")

plan, own = start(workflow, config)  # `own` is a study of the user's table or environment


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/regression.smk"
include: "workflow/rules/exploration.smk"
include: "workflow/rules/survey.smk"
include: "workflow/rules/benchmark.smk"
include: "workflow/rules/gpu.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/reference.smk"


for key, target in (("data", "compare"), ("env", "explore")):
    if plan.own_kind == key:

        include: f"workflow/rules/{target}.smk"

    else:

        rule:
            name:
                target
            input:
                refusing(USAGE[key]),


rule all:
    default_target: True
    input:
        getattr(rules, own.target).input if own else f"report/{plan.scale}/index.html",


complete_rules(workflow)


onstart:
    begin(workflow, plan, own)


onsuccess:
    finish(workflow, own)
