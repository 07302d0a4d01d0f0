"""Table S.5's data: each shape of curvature around one trained network (thesis section 3.1.2)."""

from functools import partial
from typing import cast

import numpy as np
import torch

from lapex.estimators.laplace.estimator import Laplace
from lapex.estimators.laplace.posterior import SHAPES
from lapex.estimators.scaled import ScaledEstimator
from lapex.records import Arrays, grouped
from lapex.studies.regression.metrics import score
from lapex.studies.regression.specs import TrainingSpec
from lapex.support.loops import Loops
from lapex.support.randomness import stream_seed
from lapex.support.runtime import Runtime
from lapex.support.stopwatch import typical_seconds


def compare(spec: TrainingSpec, data: Arrays, seed: int) -> Arrays:
    """Returns scores and costs, named `<curvature>.<metric>`. The training isn't in the times."""
    method, settings = spec.method, spec.estimator
    x, y, x_test = (
        torch.tensor(rows).double()
        for rows in (data["x_train"], data["y_train"][:, None], data["x_test"])
    )
    scaled = ScaledEstimator(method, x.shape[1], 1, settings, Runtime(stream_seed(seed, "fit")))
    scaled.fit(x, y, Loops())
    laplace, targets = cast(Laplace, scaled.estimator), scaled.targets
    refit = partial(laplace.fit_posterior, scaled.standardise(x), targets(y).to(laplace.dtype))
    found: Arrays = {}
    for shape in SHAPES:
        if shape == "kronecker" and method == "laplace_subnet":
            continue  # the factors belong to whole layers
        laplace.settings = settings.model_copy(update={"curvature": shape})
        costs = {
            "fit_ms": 1e3 * typical_seconds(refit),
            "predict_ms": 1e3 * typical_seconds(partial(scaled.predict, x_test)),
            "memory_kb": sum(factor.nbytes for factor in laplace.factors) / 1e3,
        }
        predictive = scaled.predict(x_test)
        moments = {
            "mean": targets.invert(predictive.mean),
            "aleatoric": predictive.aleatoric * targets.scale**2,
            "epistemic": predictive.epistemic * targets.scale**2,
        }
        predictions = {name: values[:, 0].numpy(force=True) for name, values in moments.items()}
        scores = score(spec.problem, data | predictions) | costs
        found |= grouped(shape, {name: np.array(value) for name, value in scores.items()})
    return found
