"""Measures the calibration of a method's own model, retrained on its final buffer."""

from functools import partial

from lapex.exploration.calibrate import Calibration, TestSetCalibration
from lapex.jobs.evaluation import score_whole_buffer
from lapex.jobs.harness import Job
from lapex.jobs.task_transitions import read_test_sets


def calibrate(job: Job) -> None:
    if "task_transitions" not in job.params.settings:
        score_whole_buffer(job, "calibration", Calibration)
        return
    test_sets, test_digest = read_test_sets(job.input.task_transitions[0])
    make_work = partial(TestSetCalibration, test_sets=test_sets)
    score_whole_buffer(job, "calibration", make_work, test_digest)
