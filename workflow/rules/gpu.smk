# Checks to make before a long run at the thesis scale.


# It declares no outputs, so it always runs, and Snakemake keeps its page when it fails.
rule check_gpu:
    input:
        [] if plan.has_gpu else refusing_without_a_gpu,
    log:
        "results/thesis/logs/check_gpu.log",
    threads: 4
    resources:
        gpu=1,
        mem_mb=24000,
        runtime=30,
    params:
        checkout=lambda wildcards: plan.checkout,
    script:
        "../scripts/check_gpu.py"


rule utility_sizes:
    input:
        f"results/{plan.scale}/buffers/half_cheetah/correlated/seed_0.npz",
    output:
        f"results/{plan.scale}/utility_sizes.md",
    log:
        f"results/{plan.scale}/logs/utility_sizes.log",
    threads: 2
    resources:
        gpu=0,
        mem_mb=4000,
        runtime=60,
    params:
        exploration=lambda wildcards: plan.full_size_exploration(),
        rows=2000,
        code=code_hash("lapex.jobs.utility_sizes", *utility_modules()),
    script:
        "../scripts/measure_utilities.py"
