"""Scores saved predictions: on all test points, and in and out of distribution where known."""

from lapex import records
from lapex.jobs.harness import Job
from lapex.jobs.provenance import Provenance
from lapex.metrics.regression import all_scores, scores
from lapex.registry import YARDSTICK


def compute(job: Job) -> None:
    provenance, predictions = Provenance(job), records.read(job.input[0], "predictions")
    score = all_scores if job.wildcards.problem == YARDSTICK else scores
    by_seed = {}
    for seed in job.params.seeds:
        if saved := predictions.group(seed):  # a seed that diverged has none
            columns = saved["y_test"], saved["mean"], saved["aleatoric"] + saved["epistemic"]
            by_seed[seed] = score(*columns)
            if (inside := saved.get("in_distribution")) is not None:
                for suffix, rows in (("in", inside), ("out", ~inside)):
                    part = scores(*(column[rows] for column in columns))
                    by_seed[seed] |= {f"{name}_{suffix}": value for name, value in part.items()}
    origin, diverged = predictions.header["origin"], predictions.header["diverged"]
    header = provenance.header(origin, scores=by_seed, diverged=diverged)
    records.write(job.output[0], records.Record("metrics", header))
