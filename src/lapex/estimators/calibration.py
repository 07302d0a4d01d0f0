"""Picks a posterior's scale, and the noise or the temperature, by the NLL of held-out rows.

Laplace's evidence is computed from rows that the network has fitted, so it can be far off for new
ones. Only the finished predictions are adjusted here, and no curvature is computed again.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from scipy.special import ndtri, stdtrit
from torch import Tensor

from lapex.estimators.forecast import Adjustment, Forecast
from lapex.networks.validation import fit_correction
from lapex.support.errors import Diverged

STEPS_PER_DECADE, DECADES = 3, 16
"""The candidate scales are evenly spaced in their logarithm, up to this many decades from 1."""
TOLERANCE = 0.5
"""Of the scales whose summed NLL is within so many nats of the best, the nearest to 1 is taken.
So the posterior keeps its own width, and its growth away from the data, unless the rows object."""
FAR_WORSE, SAME = 5.0, 0.02
"""The search for wider scales ends so many nats above the best, and that for narrower ones ends so
many nats from the bare network."""
LOG_TEMPERATURES = (-5.0, 5.0)
LEAST_PROBABILITY = 1e-300


class HeldOutRows(NamedTuple):
    forecast: Forecast
    y: Tensor
    """(rows, k). A classifier's row of zeros is ignored."""
    counts: Tensor | None = None
    """How many times each row counts, if not once."""

    @property
    def weights(self) -> Tensor:
        ones = self.y.new_ones(len(self.y), dtype=torch.float64)
        return ones if self.counts is None else ones * self.counts


class Calibration(NamedTuple):
    adjustment: Adjustment
    correction: Tensor
    """The a and c, (2, k), that turn the noise variance v into a·v + c. A classifier's is empty."""
    loss: float
    """The summed NLL of the held-out rows, up to a constant."""


def calibrate(
    held_out: Sequence[HeldOutRows],
    task: str,
    scales: tuple[float, float] = (0, math.inf),
    error_factor: float = 1.0,
) -> Calibration:
    """Search the range of `scales`. `error_factor` multiplies a regressor's errors."""
    if task in ("classification", "multilabel"):
        return _best_scale(lambda scale: _best_temperature(held_out, task, scale), scales)
    best = _best_scale(lambda scale: _best_noise(held_out, scale, error_factor), scales)
    # A variance that comes from n errors is uncertain itself, so the intervals are Student's.
    rows = sum(float(part.weights.sum()) for part in held_out)
    widening = float(stdtrit(rows, 0.975) / ndtri(0.975)) ** 2
    adjustment = Adjustment(min(widening * best.adjustment.scale, scales[1]))
    return Calibration(adjustment, widening * best.correction, best.loss)


def _best_scale(
    calibration_at: Callable[[float], Calibration], scales: tuple[float, float]
) -> Calibration:
    tried = {0: calibration_at(1.0)}
    if scales != (1, 1) and (bare := calibration_at(0.0).loss) != tried[0].loss:
        for step in range(1, STEPS_PER_DECADE * DECADES):
            scale = 10 ** (step / STEPS_PER_DECADE)
            lowest = min(bare, *(found.loss for found in tried.values()))
            if scale > scales[1] or tried[step - 1].loss > lowest + FAR_WORSE:
                break
            tried[step] = calibration_at(scale)
        for step in range(-1, -STEPS_PER_DECADE * DECADES, -1):
            tried[step] = calibration_at(10 ** (step / STEPS_PER_DECADE))
            lowest = min(found.loss for found in tried.values())
            is_past_the_best = lowest < bare and tried[step].loss > lowest + FAR_WORSE
            if is_past_the_best or abs(tried[step].loss - bare) < SAME:
                break
    lowest = min(found.loss for found in tried.values())
    if not math.isfinite(lowest):
        raise Diverged("The predictions for the held-out rows aren't finite.")
    return tried[min((step for step in tried if tried[step].loss <= lowest + TOLERANCE), key=abs)]


def _finite_or_infinite(loss: Tensor | float) -> float:
    return float(loss) if math.isfinite(loss) else math.inf


def _best_noise(held_out: Sequence[HeldOutRows], scale: float, error_factor: float) -> Calibration:
    predictions = [part.forecast.predictive(Adjustment(scale)) for part in held_out]
    means = torch.cat([found.mean for found in predictions])
    errors = error_factor * (means - torch.cat([part.y for part in held_out])).double()
    variances = torch.cat([found.aleatoric.expand_as(found.mean) for found in predictions])
    epistemic = torch.cat([found.epistemic.expand_as(found.mean) for found in predictions])
    counts = torch.cat([part.weights for part in held_out])
    correction = fit_correction(errors, variances, epistemic, counts)
    total = correction[0].double() * variances + correction[1] + epistemic
    loss = counts @ (total.log() + errors.square() / total).sum(1) / 2
    return Calibration(Adjustment(scale), correction, _finite_or_infinite(loss))


def _best_temperature(held_out: Sequence[HeldOutRows], task: str, scale: float) -> Calibration:
    """The temperature's logarithm has a standard normal prior, in case no row is misclassified."""
    from scipy.optimize import minimize_scalar  # it takes half a second to import

    def loss(log_temperature: float) -> float:
        adjustment = Adjustment(scale, math.exp(log_temperature))
        total = sum(_class_loss(part, task, adjustment) for part in held_out)
        return total + log_temperature**2 / 2

    best = minimize_scalar(loss, bounds=LOG_TEMPERATURES, options={"xatol": 2e-3})
    adjustment = Adjustment(scale, math.exp(best.x))
    return Calibration(adjustment, torch.empty(0), _finite_or_infinite(best.fun))


def _class_loss(rows: HeldOutRows, task: str, adjustment: Adjustment) -> float:
    probabilities = rows.forecast.probabilities(adjustment).double()
    terms = rows.y * probabilities.clamp(min=LEAST_PROBABILITY).log()
    if task == "multilabel":
        terms += (1 - rows.y) * (1 - probabilities).clamp(min=LEAST_PROBABILITY).log()
    return -float(rows.weights @ terms.sum(1))
