"""Saves the three shapes of curvature that Figure 3.2 draws."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline import hardware
from lapex.pipeline.job import stage_job
from lapex.pipeline.provenance import Provenance
from lapex.records import Record
from lapex.studies.regression.curvature import precision_matrices
from lapex.studies.regression.specs import TrainingSpec

snakemake: Snakemake

with stage_job(snakemake, TrainingSpec) as job:
    hardware.use_cpu(job.threads)
    provenance, seed = Provenance(job), job.seeds[0]
    data = records.read(snakemake.input[0], "data").group(seed)
    matrices, layer_ends = precision_matrices(data, job.spec.estimator, seed)
    header = provenance.header(layer_ends=layer_ends)
    records.write(snakemake.output[0], Record("curvature", header, matrices))
