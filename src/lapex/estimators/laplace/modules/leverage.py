"""How far a regressor's training errors understate those of new rows.

A row's leverage h is the share of its fitted value that its own target explains. With a mean
leverage h, the squared errors are about 1 − h times the noise on the training rows, and 1 + h times
on new ones. That stops being reliable once the network starts to memorise its rows.
"""

from lapex.estimators.laplace.approximation import LaplaceApproximation
from lapex.estimators.laplace.posterior import Batches

NEGLIGIBLE, MOST = 0.1, 0.5
"""A bound below the first is close enough. Above the second, the training errors say too little."""
MOST_WEIGHTS, MOST_TARGETS, MOST_JACOBIAN_VALUES = 3000, 1500, 20_000_000
"""A posterior over all the weights is affordable if either they or the target values are few."""


def mean_leverage(whole: LaplaceApproximation, batches: Batches, rows: int, distinct: int) -> float:
    """The largest mean leverage of any output, or an upper bound on it.

    `whole` is an unfitted approximation over all of a module's weights. The copies of a row
    share its leverage, so the mean is over the `distinct` rows.
    """
    weights = sum(parameter.numel() for parameter in whole.network.parameters)
    targets = rows * whole.outputs
    has_few_targets = targets <= MOST_TARGETS and targets * weights <= MOST_JACOBIAN_VALUES
    if weights / distinct <= NEGLIGIBLE or not (weights <= MOST_WEIGHTS or has_few_targets):
        return weights / distinct
    whole.fit_batches(batches, rows)
    total = whole.posterior.curvature.zeros(whole.outputs)
    for batch in batches:
        output, variance = whole.posterior.linearised(batch.x)
        total += (variance / whole.noise_variance(output)).sum(0)
    return float(total.max()) / distinct


def error_factor(leverage: float) -> float:
    """The ratio of the errors on new rows to those on the training rows."""
    return ((1 + leverage) / (1 - leverage)) ** 0.5
