# Every table, figure and the report of the thesis. README.md lists the targets.

from snakemake.utils import min_version

from lapex.planning.start import start

min_version("9.27")

plan = start(workflow, config)


rule all:
    default_target: True
    input:
        f"report/{plan.scale}/index.html",


include: "workflow/rules/common.smk"
include: "workflow/rules/regression.smk"
include: "workflow/rules/exploration.smk"
include: "workflow/rules/benchmark.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/reference.smk"


onstart:
    announce_jobs(workflow)


onsuccess:
    drop_finished_checkpoints(workflow)
