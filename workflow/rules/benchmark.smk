# Speed measurements. They aren't part of `all`, and each takes every core so that it runs alone.

from lapex.studies.benchmark.study import READS, MeasureSpeed


rule measure_speed:
    output:
        "results/{scale}/runs/{problem}/{explorer}/{seeds}/benchmark.npz",
    log:
        "results/{scale}/logs/{problem}/{explorer}/{seeds}/benchmark.log",
    threads: os.cpu_count()
    resources:
        gpu=lambda wildcards: int(wildcards.explorer == "gpu"),
        mem_mb=16000,
        runtime=60,
        expected_s=ask(MeasureSpeed, lambda job: job.expected_seconds),
    params:
        **params_of(MeasureSpeed),
        explorations=ask(MeasureSpeed, MeasureSpeed.explorations),
    script:
        "../scripts/benchmark/measure_speed.py"


rule tabulate_benchmark:
    input:
        lambda wildcards: plan.paths(wildcards.folder, READS),
    output:
        multiext("results/{folder}/benchmark/benchmark", ".csv", ".md", ".tex"),
    log:
        "results/{folder}/logs/benchmark.log",
    localrule: True
    threads: 1
    resources:
        **LIGHT,
    params:
        code=code_of("benchmark/tabulate_benchmark.py"),
    script:
        "../scripts/benchmark/tabulate_benchmark.py"


rule benchmark:
    input:
        expand(rules.tabulate_benchmark.output, folder=plan.scale),
