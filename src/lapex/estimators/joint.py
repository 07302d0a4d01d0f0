"""A fitted method's distribution over several rows at once, and the choice of rows to label.

Both kinds of method have features Z (n, k, rows) whose Gram matrix ZᵀZ is the joint covariance. A
linearised posterior has one feature for each weight, and an ensemble has one for each member.
All values here are in standardised units.
"""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import torch
from torch import Tensor

from lapex.estimators.laplace.approximation import LaplaceApproximation
from lapex.estimators.laplace.curvature.base import blocks
from lapex.estimators.laplace.linearised import Linearised
from lapex.estimators.laplace.online import OnlineCovariance
from lapex.estimators.scaled import Predictor
from lapex.support.errors import LapexError, Overflow
from lapex.support.memory import require_memory
from lapex.support.runtime import Runtime

CHUNK_ROWS = 2048
MOST_VALUES, FEWEST_FEATURES, MOST_FEATURES = 19_200_000, 64, 1024
"""`select` keeps about this many values. If the features are more, it projects them at random."""
MOST_LOGITS, MIXED_LOGITS = 64, 16
"""If a row has more logits than the first, `select` uses so many random mixtures of them."""


class Pool(NamedTuple):
    values: Any
    """The inputs. They have an item for each row, or for each row and position."""
    rows: int
    positions: int


def refuse_overflow(values: Tensor) -> Tensor:
    """Return the values (..., rows) if they are finite."""
    if len(rows := (~values.flatten(0, -2).sum(0).isfinite()).nonzero()):
        raise Overflow(int(rows[0]))
    return values


def _linearised(scaled: Predictor) -> Linearised | None:
    estimator = scaled.estimator
    if isinstance(estimator, LaplaceApproximation) and not estimator.sampled:
        return estimator.linearised(scaled.adjustment)
    return None


def _members(scaled: Predictor, x: Any) -> tuple[Tensor, Tensor]:
    """The members' means (members, rows, k), and the noise variance (rows, k)."""
    adjustment = replace(scaled.adjustment, keeps_probabilities=False)
    parts = [scaled.predict(x[rows], adjustment) for rows in blocks(len(x), CHUNK_ROWS)]
    if parts[0].analytic_variance is not None:
        raise LapexError(f"{scaled.method} gives a variance for each row, and nothing joint.")
    means, noises = [part.means for part in parts], [part.aleatoric for part in parts]
    return refuse_overflow(torch.cat(means, 1).mT).mT.double(), torch.cat(noises).double()


def _spread(means: Tensor) -> Tensor:
    return (means - means.mean(0)).mT / math.sqrt(len(means))


def sample(scaled: Predictor, x: Any, count: int, runtime: Runtime) -> Tensor:
    """Draw the function, or a classifier's probabilities: (count, rows, k)."""
    if not (linearised := _linearised(scaled)):
        means = _members(scaled, x)[0]
        return means[runtime.integers(len(means), count)]
    size, outputs = linearised.subset.size, linearised.subset.outputs
    require_memory(32 * count * (size + len(x) * outputs), runtime.device, "Drawing", "Draw fewer.")
    weights = linearised.deviations(count, runtime)
    output, deviations = linearised.along(scaled.standardise(x), weights)
    draws = refuse_overflow(output[:, :outputs].T + deviations).mT
    return draws if linearised.likelihood.has_noise else _moments(scaled, draws)[0]


def _moments(scaled: Predictor, output: Tensor) -> tuple[Tensor, Tensor]:
    return scaled.estimator.likelihood.moments(output, scaled.estimator.noise)


def covariance(scaled: Predictor, x: Any) -> Tensor:
    """(rows, k, rows, k)"""
    linearised, values = _linearised(scaled), len(x) * scaled.estimator.outputs
    needed = 24 * values * (values + (linearised.subset.size if linearised else 0))
    device = scaled.estimator.runtime.device
    require_memory(needed, device, f"The covariance of {len(x):,} rows", "Use `sample`.")
    if linearised:
        features = refuse_overflow(linearised.features(scaled.standardise(x))[1])
    else:
        features = _spread(_members(scaled, x)[0])
    return torch.einsum("nar,nbs->rasb", features, features)


def select(scaled: Predictor, pool: Pool, count: int, runtime: Runtime) -> list[int]:
    """Pick the rows whose labels would most reduce the pool's total variance."""
    linearised = _linearised(scaled)
    if scaled.task in ("classification", "multilabel"):
        features = _label_features(scaled, pool, runtime)
        return greedy_bait(features, torch.ones_like(features[0]), count)
    if linearised:
        output, features = _few_features(linearised, scaled.standardise(pool.values), runtime)
        noise = scaled.corrected(_moments(scaled, output)[1]).double()
    else:
        means, noise = _members(scaled, pool.values)
        features = _spread(means)
    return greedy_bait(refuse_overflow(features), noise.T, count)


def _label_features(scaled: Predictor, pool: Pool, runtime: Runtime) -> Tensor:
    """The logits' features times a root of the loss's Hessian: (n, values of a row, rows)."""
    logits = pool.positions * scaled.estimator.outputs
    mixing = None
    if logits > MOST_LOGITS:
        mixing = runtime.normal(MIXED_LOGITS, logits).double() / math.sqrt(MIXED_LOGITS)

    def by_row(features: Tensor) -> Tensor:
        joined = features.unflatten(2, (-1, pool.positions)).movedim(3, 1).flatten(1, 2)
        return refuse_overflow(joined if mixing is None else mixing @ joined)

    if not (linearised := _linearised(scaled)):
        means = _members(scaled, pool.values)[0]
        mean = means.mean(0).T
        # To first order, this is what the Hessian's root makes of the members' logits.
        variance = mean if scaled.task == "classification" else mean * (1 - mean)
        return by_row(_spread(means) / variance.sqrt().clamp(min=1e-12))

    def weighted(output: Tensor, features: Tensor) -> Tensor:
        return by_row(linearised.likelihood.curvature(output).applied_to(features))

    x = scaled.standardise(pool.values)
    if mixing is None:
        return weighted(*_few_features(linearised, x, runtime))
    deviations = linearised.deviations(FEWEST_FEATURES, runtime) / math.sqrt(FEWEST_FEATURES)
    rows_at_once = max(1, MOST_VALUES // (4 * FEWEST_FEATURES * logits))
    parts = blocks(len(x), rows_at_once * (len(x) // pool.rows))
    return torch.cat([weighted(*linearised.along(x[part], deviations)) for part in parts], 2)


def _few_features(linearised: Linearised, x: Any, runtime: Runtime) -> tuple[Tensor, Tensor]:
    """The exact features if they are few or can be made few, and otherwise random projections."""
    size, values = (
        linearised.subset.size,
        len(x) * linearised.subset.positions * linearised.subset.outputs,
    )
    width = min(max(MOST_VALUES // values, FEWEST_FEATURES), MOST_FEATURES)
    needed = 24 * min(width, size) * (values + size)
    require_memory(
        needed, runtime.device, f"Selecting from {len(x):,} rows", "Pass a part of the pool."
    )
    if size <= width:
        return linearised.features(x)
    if values <= width and size * values <= MOST_VALUES:
        output, features = linearised.features(x)
        return output, torch.linalg.qr(features.flatten(1), mode="r").R.unflatten(
            1, (-1, len(output))
        )
    output, draws = linearised.along(x, linearised.deviations(width, runtime))
    return output, draws.div_(math.sqrt(width))


def greedy_bait(features: Tensor, noise: Tensor, count: int) -> list[int]:
    """Forward BAIT (Ash et al. 2021), on features (n, k, rows) and noise variances (k, rows).

    Labelling φ lowers the pool's total variance by φᵀΣCΣφ / (σ² + φᵀΣφ), where C is the sum of
    φφᵀ over the pool. Each step picks the row with the largest sum of this over its outputs. Σ
    then takes that row in, so the next pick isn't its neighbour.
    """
    picked: list[int] = []
    columns = features.flatten(1)
    moment = columns @ columns.T
    parts = columns.split(CHUNK_ROWS, 1)
    gains = torch.cat([(moment @ part * part).sum(0) for part in parts])
    variances = torch.cat([part.square().sum(0) for part in parts])
    posterior = OnlineCovariance(torch.eye(len(columns)).to(columns)[None])
    for _ in range(count):
        scores = (gains / (variances.clamp(min=0) + noise.flatten())).view_as(noise).sum(0)
        scores[picked] = -math.inf
        picked.append(row := int(scores.argmax()))
        for feature, variance in zip(features[..., row].T, noise[:, row], strict=True):
            direction = posterior.times(feature)
            weighted, total = moment @ direction, variance + feature @ direction
            along, across = torch.stack([direction, posterior.times(weighted)]) @ columns
            variances -= along.square() / total
            gains -= along * (2 * across - along * (direction @ weighted) / total) / total
            posterior.observe(feature[:, None], variance[None])
    return picked
