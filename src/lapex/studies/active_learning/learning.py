"""The loop of pool-based active learning: fit, test, label a batch, and fit again from scratch."""

import numpy as np

from lapex.api.fitting import fit
from lapex.records import Arrays, Record
from lapex.studies.active_learning.specs import LearningSpec
from lapex.studies.active_learning.strategies import BY_NAME, Strategy
from lapex.support.randomness import stream_seed


def learn(data: Arrays, strategy: Strategy, spec: LearningSpec, seed: int) -> Arrays:
    """Return each fit's test RMSE, and the pool's rows in the order in which they were labelled.

    The RMSE is in standard deviations of the test labels. The starting rows and each round's
    initial weights don't depend on the strategy, so differences between strategies are paired.
    """
    schedule = spec.schedule
    x, y = data["x_pool"], data["y_pool"]
    labelled, errors = np.arange(schedule.starting_rows), []
    for done in range(schedule.rounds + 1):
        settings, fit_seed = dict(spec.estimator), stream_seed(seed, done)
        model = fit(spec.method, x[labelled], y[labelled], seed=fit_seed, as_is=True, **settings)
        residuals = model.predict(data["x_test"]).mean - data["y_test"]
        errors.append(np.sqrt(np.mean(residuals**2)) / data["y_test"].std())
        if done < schedule.rounds:
            left = np.setdiff1d(np.arange(len(x)), labelled)
            labelled = np.r_[labelled, left[strategy(model, x[left], schedule.batch_rows)]]
    return {"rmse": np.array(errors), "labelled": labelled}


def learn_each_problem(splits: Record, spec: LearningSpec, seed: int) -> Arrays:
    """What `learn` returns, with a row for each problem."""
    strategy = BY_NAME[spec.strategy]
    curves = [
        learn(splits.group(f"{problem}.{seed}"), strategy, spec, stream_seed(seed, problem))
        for problem in spec.problems
    ]
    return {name: np.stack([curve[name] for curve in curves]) for name in curves[0]}
