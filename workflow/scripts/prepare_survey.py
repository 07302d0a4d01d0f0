from lapex.jobs.harness import run
from lapex.jobs.survey_data import prepare

run(prepare, snakemake)
