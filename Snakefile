# Every table, figure and the report of the thesis. docs/reproducing.md lists the targets.

from snakemake.utils import min_version

from lapex.app.help_texts import target_names
from lapex.app.rules import refuse_unknown_target
from lapex.app.start import Invocation

min_version("9.27")

invocation = Invocation(workflow, config)
plan = invocation.plan


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"


for study in plan.catalogue.studies:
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


# Snakemake takes a misspelt target for the name of a file, which this rule then matches.
rule unknown_target:
    input:
        lambda wildcards: refuse_unknown_target(wildcards.word, target_names()),
    output:
        r"{word,\w+}",


invocation.complete_rules()


onstart:
    invocation.begin()


onsuccess:
    invocation.finish()


onerror:
    invocation.explain_failures()
