"""Tries one dynamics model on the buffer that all the models share."""

from lapex.exploration.trial import Trial
from lapex.jobs.evaluation import score_whole_buffer
from lapex.jobs.harness import Job


def try_model(job: Job) -> None:
    score_whole_buffer(job, "trial", Trial)
