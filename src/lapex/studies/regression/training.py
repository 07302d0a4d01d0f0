"""Trains one method on one regression problem, for each seed."""

import warnings
from dataclasses import asdict

from lapex.api.fitting import fit
from lapex.pipeline.divergence import Divergence
from lapex.pipeline.job import Job
from lapex.pipeline.seeds import for_each_seed
from lapex.records import Arrays, Record, grouped
from lapex.studies.regression.specs import TrainingSpec


def train_and_predict(job: Job[TrainingSpec], splits: Record) -> tuple[Arrays, list[Divergence]]:
    """Returns the predictions for the test rows, and the seeds that diverged.

    For the simulated problem, the arrays also hold what the figures draw: the first seed's data,
    and one prediction along a grid of x.
    """
    method, settings = job.spec.method, dict(job.spec.estimator)
    first = splits.group(job.seeds[0])
    for_figures = grouped("data", first) if "x_grid" in first else {}

    def one_seed(seed: int) -> Arrays:
        data = splits.group(seed)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", message=".*as_is=")  # a reader can't act on these
            model = fit(
                method,
                data["x_train"],
                data["y_train"],
                seed=seed,
                as_is=job.spec.as_is,
                **settings,
            )
        truth = {name: data[name] for name in ("y_test", "in_distribution") if name in data}
        if for_figures and "grid.mean" not in for_figures:
            for_figures.update(grouped("grid", asdict(model.predict(data["x_grid"]))))
        return truth | asdict(model.predict(data["x_test"]))

    arrays, diverged = for_each_seed(job, one_seed)
    return for_figures | arrays, diverged
