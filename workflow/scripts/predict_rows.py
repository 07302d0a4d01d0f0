from lapex.jobs.comparison import predict_rows
from lapex.jobs.harness import run

run(predict_rows, snakemake)
