"""Tabulates how large each utility is beside SAC's entropy term."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline import hardware
from lapex.pipeline.job import job_log
from lapex.rl.settings import ExplorationSettings
from lapex.studies.exploration.utility_sizes import measure_utilities

snakemake: Snakemake

with job_log(snakemake):
    hardware.use_cpu(snakemake.threads)
    buffer = records.read(snakemake.input[0], "buffer")
    settings = ExplorationSettings.parse(snakemake.params.exploration)
    page = measure_utilities(buffer, settings, snakemake.params.rows)
    records.write_text(snakemake.output[0], page)
