"""Figure 3.2's data: the three shapes of curvature, for a small network on the simulated data."""

import torch

from lapex.estimators.laplace.posterior import SHAPES, Posterior
from lapex.estimators.laplace.subset import Subset
from lapex.estimators.point import Point
from lapex.estimators.settings import EstimatorSettings
from lapex.records import Arrays
from lapex.support.loops import Loops
from lapex.support.runtime import Runtime

HIDDEN = (5, 5)
"""A network small enough for each entry of the matrix to be visible."""


def precision_matrices(
    data: Arrays, settings: EstimatorSettings, seed: int
) -> tuple[Arrays, list[int]]:
    """Returns the posterior precision for each shape, and the index at which each layer ends."""
    x, y = torch.tensor(data["x_train"]), torch.tensor(data["y_train"][:, None])
    small = settings.changed(hidden=HIDDEN, precision="float64")
    estimator = Point(1, 1, small, Runtime(seed))
    estimator.fit(x, y, Loops())
    subset, arrays = Subset.everything(estimator.network), {}
    for shape in SHAPES:
        posterior = Posterior(subset, shape)
        posterior.fit(x, y)
        posterior.factorise(x.new_ones(1), x.new_ones(1))
        root = posterior.curvature.colour(torch.eye(subset.size, dtype=x.dtype))
        arrays[shape] = torch.linalg.inv(root.T @ root).float().numpy()
    return arrays, [part.span.stop for part in subset.parts.values()]
