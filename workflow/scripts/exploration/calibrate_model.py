"""Retrains an explorer's model on its final buffer, and measures how well it ranks its errors."""

from functools import partial

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline.job import stage_job
from lapex.rl.calibrate import Calibration, TestSetCalibration
from lapex.rl.specs import EvaluationSpec, HeldOutSpec
from lapex.studies.exploration.evaluating import score_buffer
from lapex.studies.exploration.test_set import by_task

snakemake: Snakemake

if snakemake.input.task_transitions:
    with stage_job(snakemake, HeldOutSpec) as job:
        buffer = records.read(snakemake.input.buffer, "buffer")
        tests = records.read(snakemake.input.task_transitions[0], "task_transitions")
        work = partial(TestSetCalibration, test_sets=by_task(tests))
        scores = score_buffer(job, "calibration", buffer, work, test_set=tests.header["origin"])
        records.write(snakemake.output[0], scores)
else:  # the transitions come from a policy that is learned in the model
    with stage_job(snakemake, EvaluationSpec) as job_with_policy:
        buffer = records.read(snakemake.input.buffer, "buffer")
        scores = score_buffer(job_with_policy, "calibration", buffer, Calibration)
        records.write(snakemake.output[0], scores)
