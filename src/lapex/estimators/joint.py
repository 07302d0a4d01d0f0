"""A fitted method's distribution over several rows at once, and the choice of rows to label.

Both kinds of method have features Z (n, k, rows) whose Gram matrix ZᵀZ is the joint covariance. A
linearised posterior has one feature for each weight, and an ensemble has one for each member.
All values here are in standardised units.
"""

import math

import torch
from torch import Tensor

from lapex.errors import LapexError, Overflow
from lapex.estimators.laplace.estimator import Laplace
from lapex.estimators.laplace.linearised import Linearised, fisher_weighted
from lapex.estimators.laplace.online import OnlineCovariance
from lapex.estimators.scaled import ScaledEstimator
from lapex.memory import require_memory
from lapex.runtime import Runtime

CHUNK_ROWS = 2048
MOST_VALUES, FEWEST_FEATURES, MOST_FEATURES = 19_200_000, 64, 1024
"""`select` keeps about this many values. If the features are more, it projects them at random."""


def refuse_overflow(values: Tensor) -> Tensor:
    """Return the values (..., rows) if they are finite."""
    if len(rows := (~values.flatten(0, -2).sum(0).isfinite()).nonzero()):
        raise Overflow(int(rows[0]))
    return values


def _linearised(scaled: ScaledEstimator) -> Linearised | None:
    estimator = scaled.estimator
    return (
        estimator.linearised if isinstance(estimator, Laplace) and not estimator.sampled else None
    )


def _members(scaled: ScaledEstimator, x: Tensor) -> tuple[Tensor, Tensor]:
    """The members' means (members, rows, k), and the noise variance (rows, k)."""
    parts = [scaled.predict(part) for part in x.split(CHUNK_ROWS)]
    if parts[0].analytic_variance is not None:
        raise LapexError(f"{scaled.method} gives a variance for each row, and nothing joint.")
    means, noises = [part.means for part in parts], [part.aleatoric for part in parts]
    return refuse_overflow(torch.cat(means, 1).mT).mT.double(), torch.cat(noises).double()


def _spread(means: Tensor) -> Tensor:
    return (means - means.mean(0)).mT / math.sqrt(len(means))


def sample(scaled: ScaledEstimator, x: Tensor, count: int, runtime: Runtime) -> Tensor:
    """Draw the function, or a classifier's probabilities: (count, rows, k)."""
    if not (linearised := _linearised(scaled)):
        means = _members(scaled, x)[0]
        return means[runtime.integers(len(means), count)]
    size, outputs = linearised.subset.size, linearised.subset.outputs
    require_memory(32 * count * (size + len(x) * outputs), x.device, "Drawing", "Draw fewer.")
    output, deviations = linearised.draws(scaled.standardise(x), count, runtime)
    draws = refuse_overflow(output[:, :outputs].T + deviations).mT
    return draws.softmax(2) if scaled.estimator.settings.classifies else draws


def covariance(scaled: ScaledEstimator, x: Tensor) -> Tensor:
    """(rows, k, rows, k)"""
    linearised, values = _linearised(scaled), len(x) * scaled.estimator.outputs
    needed = 24 * values * (values + (linearised.subset.size if linearised else 0))
    require_memory(needed, x.device, f"The covariance of {len(x):,} rows", "Use `sample`.")
    if linearised:
        features = refuse_overflow(linearised.features(scaled.standardise(x))[1])
    else:
        features = _spread(_members(scaled, x)[0])
    return torch.einsum("nar,nbs->rasb", features, features)


def select(scaled: ScaledEstimator, pool: Tensor, count: int, runtime: Runtime) -> list[int]:
    """Pick the rows whose labels would most reduce the pool's total variance."""
    classifies = scaled.estimator.settings.classifies
    if linearised := _linearised(scaled):
        output, features = _few_features(linearised, scaled.standardise(pool), runtime)
        mean, variance = scaled.estimator.heads.moments(output)
        refuse_overflow(features)
        features = fisher_weighted(features, mean) if classifies else features
        noise = scaled.corrected(variance).double()
    else:
        means, noise = _members(scaled, pool)
        features = _spread(means)
        if classifies:  # to first order, this is `fisher_weighted` on the members' logits
            features /= means.mean(0).T.sqrt().clamp(min=1e-12)
    return greedy_bait(features, torch.ones_like(features[0]) if classifies else noise.T, count)


def _few_features(linearised: Linearised, x: Tensor, runtime: Runtime) -> tuple[Tensor, Tensor]:
    """The exact features if they are few or can be made few, and otherwise random projections."""
    size, values = linearised.subset.size, len(x) * linearised.subset.outputs
    width = min(max(MOST_VALUES // values, FEWEST_FEATURES), MOST_FEATURES)
    needed = 24 * min(width, size) * (values + size)
    require_memory(needed, x.device, f"Selecting from {len(x):,} rows", "Pass a part of the pool.")
    if size <= width:
        return linearised.features(x)
    if values <= width and size * values <= MOST_VALUES:
        output, features = linearised.features(x)
        return output, torch.linalg.qr(features.flatten(1), mode="r").R.unflatten(1, (-1, len(x)))
    output, draws = linearised.draws(x, width, runtime)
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
