"""Measures the calibration of a method's own model, retrained on its final buffer."""

from lapex.exploration.calibrate import Calibration
from lapex.jobs.evaluation import score_whole_buffer
from lapex.jobs.harness import Job


def calibrate(job: Job) -> None:
    score_whole_buffer(job, "calibration", Calibration)
