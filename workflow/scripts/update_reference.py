from lapex.jobs.harness import log, run
from lapex.planning.reference import update

run(lambda job: log.info(update(job.params.plan)), snakemake)
