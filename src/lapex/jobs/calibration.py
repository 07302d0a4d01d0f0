"""Measures the calibration of a method's own model, retrained on its final buffer."""

from lapex.exploration.calibrate import Calibration
from lapex.jobs.evaluation import score_buffer
from lapex.jobs.harness import Job


def calibrate(job: Job) -> None:
    steps = job.params.settings["exploration"]["schedule"]["steps"]
    score_buffer(job, "calibration", steps, Calibration)
