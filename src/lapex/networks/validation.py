"""Early stopping by cross-validation, and a correction of the variance head from the same folds.

A variance head learns the training residuals, which are smaller than those of new rows. So extra
"pilot" networks train in the same batched step as the real ones, each without one fold of the rows.
Their errors on those folds decide when to stop, and how much to widen the head's variance.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from lapex.networks.training import Trainer, check_finite, relative_counts
from lapex.support.runtime import Runtime

REPLICAS = 2
"""The number of pilots per fold. At least two are needed to measure their disagreement."""
CHECKS, EARLIEST_SHARE = 10, 0.02
"""The pilots are scored `CHECKS` times, at geometric intervals from this share of the steps."""
TOLERANCE = 0.06
"""The last check within this many nats of the best is kept. The pilots have fewer rows and no
posterior, so they overfit sooner than the real networks."""
AVERAGED_SHARE, AVERAGED_STEPS = 0.1, 200
"""The weights' moving average spans this share of the steps so far, up to `AVERAGED_STEPS`."""
SCORED_ROWS = 4000
LEAST_SCALE = 0.25
"""A floor on the factor a of `fit_correction`, so a wide posterior can't absorb all the noise."""


class Folds(NamedTuple):
    """Two masks (folds, rows): the rows that each fold's pilots train on, and are scored on."""

    trained: Tensor
    scored: Tensor


class TrainingRows(NamedTuple):
    """What is known of the training rows beyond their values."""

    folds: Folds | None = None
    """The folds for cross-validation, if the rows are related so that random ones would mislead."""
    counts: Tensor | None = None
    """How many times each row counts, if not once."""

    def counts_of(self, rows: Tensor) -> Tensor | None:
        return None if self.counts is None else self.counts[rows]

    def are_of(self, x: Tensor) -> bool:
        lengths = [self.folds.scored.shape[1]] if self.folds else []
        lengths += [] if self.counts is None else [len(self.counts)]
        return all(length == len(x) for length in lengths)


PLAIN_ROWS = TrainingRows()


class Fold(NamedTuple):
    """A fold's pilots (replicas, size), a mask of their training rows, and their scored rows."""

    weights: Tensor
    trained: Tensor
    scored: Tensor


class HeldOut(NamedTuple):
    """The pilots' predictions at rows that they didn't train on."""

    rows: Tensor
    errors: Tensor
    """(replicas, rows, k)"""
    variances: Tensor
    """(replicas, rows, k)"""
    pilots: Tensor
    """Their weights: (folds, replicas, size)."""
    trained: Tensor
    """A mask (folds, all rows) of the rows that each fold's pilots trained on."""
    fold_of: Tensor
    """The fold of each of `rows`."""
    steps: int = 0
    """The number of steps that the pilots had trained for."""

    def as_ensemble(self) -> tuple[Tensor, Tensor, Tensor]:
        """The errors, aleatoric and epistemic variances (rows, k) of the replicas together."""
        return self.errors.mean(0), self.variances.mean(0), self.errors.var(0)

    def folds(self) -> list[Fold]:
        return [
            Fold(weights, self.trained[fold], self.rows[self.fold_of == fold])
            for fold, weights in enumerate(self.pilots)
        ]


def fit_correction(
    errors: Tensor, variances: Tensor, epistemic: Tensor, counts: Tensor | None = None
) -> Tensor:
    """Find the a and c, (2, k), that maximise the likelihood N(errors; 0, a·v + c + epistemic).

    Here v is `variances`, (rows, k). The iteration is the minorise-maximise algorithm for
    variance components (Zhou et al. 2019). `counts` says how many times each row counts.
    """
    squares = errors.double().square() + 1e-30
    parts = torch.stack([variances.double(), torch.ones_like(squares)])
    weights = squares.mean(0) / parts.mean(1) / 2
    counted = parts if counts is None else parts * counts[:, None]
    for _ in range(100):
        total = (weights[:, None] * parts).sum(0) + epistemic
        weights *= ((counted * squares / total**2).sum(1) / (counted / total).sum(1)).sqrt()
        weights[0].clamp_(min=LEAST_SCALE)
    return weights.to(variances.dtype)


def _mean(losses: Tensor, counts: Tensor | None) -> float:
    """The mean of losses (rows, k), in which each row counts so many times."""
    return float(
        losses.mean() if counts is None else (losses.mean(1) * counts).sum() / counts.sum()
    )


def _corrected_loss(held_out: HeldOut, counts: Tensor | None) -> float:
    errors, variances, epistemic = held_out.as_ensemble()
    scale, floor = fit_correction(errors, variances, epistemic, counts)
    total = scale * variances + floor + epistemic
    return _mean(total.log() + errors.square() / total, counts) / 2


def _class_loss(held_out: HeldOut, y: Tensor, counts: Tensor | None) -> float:
    of_true_class = 1 + (held_out.errors.mean(0) * y[held_out.rows]).sum(1, keepdim=True)
    return _mean(-of_true_class.clamp(min=1e-7).log(), counts)


def _batches(pools: list[Tensor], size: int, trainer: Trainer) -> Callable[[int], Tensor]:
    """Return a function from a step to row indices (members, size), from each member's pool."""
    length = min(map(len, pools))
    size = min(size, length)
    per_pass, order = length // size, torch.empty(0)

    def rows(step: int) -> Tensor:
        nonlocal order
        if step % per_pass == 0:
            draws = trainer.runtime.uniform(len(pools), max(map(len, pools)))
            shuffled = [p[d[: len(p)].argsort()] for p, d in zip(pools, draws, strict=True)]
            order = torch.stack([pool[:length] for pool in shuffled])
        return order[:, step % per_pass * size :][:, :size]

    return rows


def _in_order(folds: int | Folds, shuffled: Tensor) -> Folds:
    """The masks for the rows in their shuffled order. A number of folds deals the rows out."""
    if isinstance(folds, Folds):
        return Folds(*(mask[:, shuffled] for mask in folds))
    positions = torch.arange(len(shuffled), device=shuffled.device)
    scored = positions % folds == positions[:folds, None]
    return Folds(~scored, scored)


def dealt_folds(rows: int, count: int, runtime: Runtime) -> Folds:
    """Deal the rows out to `count` folds at random."""
    places = runtime.uniform(rows).argsort()
    scored = places % count == torch.arange(count, device=places.device)[:, None]
    return Folds(~scored, scored)


def train_validated(own: Trainer, x: Tensor, y: Tensor, known: TrainingRows) -> HeldOut:
    """Train the given trainer's network from scratch on all rows, stopping by cross-validation."""
    network, settings, runtime, rows = own.network, own.settings, own.runtime, len(x)
    folds = known.folds or settings.validation_folds or 0
    count = len(folds.scored) if isinstance(folds, Folds) else folds
    members = network.members + count * REPLICAS
    shape = network.sizes, network.activation_name
    joint = network.random(*shape, members, runtime, x.dtype, settings.initialisation)
    trainer = Trainer(joint, own.heads, settings, runtime, own.draw_masks)
    average = joint.with_weights(joint.weights.clone())

    shuffled = runtime.uniform(rows).argsort()
    masks = _in_order(folds, shuffled)
    pools = [shuffled] * network.members
    pools += [shuffled[mask] for mask in masks.trained for _ in range(REPLICAS)]
    scored = [shuffled[mask][: SCORED_ROWS // count] for mask in masks.scored]
    all_scored, trained = torch.cat(scored), masks.trained[:, shuffled.argsort()]
    fold_of = torch.cat([torch.full_like(part, fold) for fold, part in enumerate(scored)])
    scored_counts = known.counts_of(all_scored)

    def hold_out(step: int) -> HeldOut:
        pilots = average.weights[network.members :].split(REPLICAS)
        outputs = [average.with_weights(p)(x[part]) for p, part in zip(pilots, scored, strict=True)]
        means, variances = own.heads.moments(torch.cat(outputs, 1))
        errors = means - y[all_scored]
        return HeldOut(all_scored, errors, variances, torch.stack(pilots), trained, fold_of, step)

    batches, steps = _batches(pools, settings.batch_for(rows), trainer), settings.steps_for(rows)
    checks = set(np.ceil(steps * np.geomspace(EARLIEST_SHARE, 1, CHECKS)).astype(int).tolist())
    row_weights = torch.ones_like(y[batches(0)[0], :1])
    row_weights /= len(row_weights)
    counted_over = len(row_weights) if settings.prior_counted == "per_batch" else rows
    decay, relative = relative_counts(settings.scaled_prior / counted_over, known.counts, y)
    best = np.inf
    for step in range(1, steps + 1):
        batch = batches(step - 1)
        trainer.set_progress((step - 1) / steps)
        weights = row_weights if relative is None else row_weights * relative[batch]
        trainer.step(x[batch], y[batch], weights, decay)
        average.weights.lerp_(joint.weights, 1 / min(1 + AVERAGED_SHARE * step, AVERAGED_STEPS))
        if step in checks:
            check_finite(average)
            held_out = hold_out(step)
            if settings.classifies:
                loss = _class_loss(held_out, y, scored_counts)
            else:
                loss = _corrected_loss(held_out, scored_counts)
            best = min(best, loss)
            if not loss > best + TOLERANCE:
                kept = held_out
                network.weights.copy_(average.weights[: network.members])
    return kept
