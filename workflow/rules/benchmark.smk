# Speed measurements. They aren't part of `all`, and each takes every core so that it runs alone.


rule measure_speed:
    output:
        "results/{scale}/runs/{problem}/{explorer}/{seeds}/benchmark.npz",
    log:
        "results/{scale}/logs/{problem}/{explorer}/{seeds}/benchmark.log",
    threads: os.cpu_count()
    resources:
        gpu=lambda wildcards: int(plan.has_gpu and wildcards.explorer == "loops"),
        mem_mb=16000,
        runtime=60,
    params:
        **run_params("benchmark"),
        studies=lambda wildcards: plan.benchmark_studies(),
    script:
        "../scripts/measure_speed.py"


rule tabulate_benchmark:
    input:
        needed(needs.BENCHMARK),
    output:
        multiext("results/{study}/benchmark/benchmark", ".csv", ".md", ".tex"),
    log:
        "results/{study}/logs/benchmark.log",
    localrule: True
    threads: 1
    resources:
        **LIGHT,
    params:
        code=code_hash("lapex.reporting.benchmark"),
    script:
        "../scripts/tabulate_benchmark.py"


rule benchmark:
    input:
        expand(rules.tabulate_benchmark.output, study=plan.scale),
