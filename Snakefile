# Every table, figure and the report of the thesis. docs/reproducing.md lists the targets.

from snakemake.utils import min_version

from lapex.workflow.rules import complete_rules
from lapex.workflow.start import announce, begin, finish, start

min_version("9.27")

plan = start(workflow, config)


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"


for study in plan.studies:
    if study.user_target in (None, plan.user_target):

        include: f"workflow/rules/{study.name}.smk"

    else:  # the call lacks the keys that this target needs, such as data=

        rule:
            name:
                study.user_target.name
            input:
                refusing(study.user_target.usage),


include: "workflow/rules/report.smk"
include: "workflow/rules/reference.smk"


rule all:
    default_target: True
    input:
        (
            getattr(rules, plan.user_target.name).input
            if plan.user_target
            else f"report/{plan.scale}/index.html"
        ),


complete_rules(workflow)
announce(workflow, plan)


onstart:
    begin(workflow, plan)


onsuccess:
    finish(workflow, plan)
