from lapex.jobs.harness import run
from lapex.reporting.claims.files import judge_claims

run(judge_claims, snakemake)
