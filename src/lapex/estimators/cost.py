"""A rough estimate of a method's time, for jobs that no committed run has timed."""

from itertools import pairwise

from lapex.estimators.settings import EstimatorSettings
from lapex.support.rates import Rates
from lapex.support.registry import METHODS, THESIS_METHODS

OTHER_METHODS_TRAININGS = 3
"""A method that isn't in the thesis is counted as this many plain trainings."""


def weights(*sizes: int) -> int:
    return sum(inputs * outputs for inputs, outputs in pairwise(sizes))


def training_flops(settings: EstimatorSettings, inputs: int, outputs: int, rows: int) -> float:
    """One network's step on a batch of so many rows. The first layer passes no gradient down."""
    sizes = (inputs, *settings.hidden, 2 * outputs)
    return rows * (6 * weights(*sizes) - 2 * weights(*sizes[:2]))


def prediction_flops(settings: EstimatorSettings, method: str, inputs: int, outputs: int) -> float:
    """The operations that predict one row."""
    forward = 2 * weights(inputs, *settings.hidden, 2 * outputs)
    reads = METHODS[method].reads
    if method == "laplace_subnet":
        return forward + outputs * (forward + settings.subnet_size**2)
    if method.startswith("laplace_last"):
        return 2 * forward
    if "samples" in reads:
        return settings.samples * forward
    return settings.members * forward if "members" in reads else forward


def fit_seconds(
    settings: EstimatorSettings, method: str, rows: int, inputs: int, outputs: int, rates: Rates
) -> float:
    networks = settings.members if METHODS[method].family == "Ensembles" else 1
    networks += 2 * (settings.validation_folds or 0)
    flops = networks * training_flops(settings, inputs, outputs, settings.batch_for(rows))
    seconds = settings.steps_for(rows) * (rates.training_overhead + flops / rates.flops)
    if method not in THESIS_METHODS:
        seconds *= OTHER_METHODS_TRAININGS
    if method == "hmc":
        gradients = 2 * settings.iterations_for(rows) * settings.leapfrog_steps
        flops = settings.chains * training_flops(settings, inputs, outputs, rows)
        seconds += gradients * (3 * rates.training_overhead + flops / rates.flops)
    if "subnet_size" in METHODS[method].reads:
        flops = rows * prediction_flops(settings, "laplace_subnet", inputs, outputs)
        seconds += flops / rates.flops
    return seconds
