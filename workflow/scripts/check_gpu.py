from lapex.gpu.check import check_gpu
from lapex.jobs.harness import run

if __name__ == "__main__":  # the processes that it starts import this file again
    run(check_gpu, snakemake)
