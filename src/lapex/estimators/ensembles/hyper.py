"""Hyperparameter ensembles (Wenzel et al. 2020).

A random search trains candidate networks with different prior precisions and dropout rates.
Members are picked from them greedily, with replacement, by the ensemble's NLL on held-out rows.
A new network is then trained on all the rows with each pick's hyperparameters. A warm start keeps
the picks, and trains their networks further.
"""

from dataclasses import replace

import torch
from torch import Tensor

from lapex.estimators.weight_set import WeightSet
from lapex.networks.descent import cycles
from lapex.networks.energy import Energy
from lapex.networks.mlp import Masks
from lapex.networks.training import falling

CANDIDATES_PER_MEMBER, HELD_OUT_SHARE = 2, 0.2
PRIOR_RANGE, HIGHEST_RATE = 10.0, 0.3
"""The search spans this factor either side of `prior_precision`, and dropout rates up to this."""


def pick_greedily(losses: Tensor, count: int) -> list[int]:
    """Greedily pick the candidates that lower the mixture's NLL most, given (candidates, rows)."""
    picks: list[int] = []
    so_far = torch.full_like(losses[0], -torch.inf)
    for _ in range(count):
        joined = torch.logaddexp(so_far, -losses.nan_to_num(torch.inf))
        picks.append(int(joined.mean(1).argmax()))
        so_far = joined[picks[-1]]
    return picks


class HyperEnsemble(WeightSet):
    saved = (*WeightSet.saved, "picked")
    picked = torch.empty(0)
    """Each member's hyperparameters, encoded as for `train`."""
    starts_at_map = False

    def train(self, energy: Energy, choices: Tensor, steps: int) -> Tensor:
        """Train one network per row of `choices`: a prior precision and dropout rate in [0, 1]."""
        hidden, rates = self.settings.hidden, HIGHEST_RATE * choices[:, 1, None, None]

        def draw_masks(members: int, rows: int) -> Masks:
            if not hidden:
                return {}
            kept = self.runtime.uniform(members, hidden[-1], rows) >= rates
            return {len(hidden) - 1: kept / (1 - rates)}

        energy = replace(energy, draw_masks=draw_masks)
        energy.prior = energy.prior * PRIOR_RANGE ** (2 * choices[:, :1] - 1)
        if self.is_warm:
            start = self.found
        else:
            start = self.network.random(
                self.network.sizes,
                self.settings.activation,
                len(choices),
                self.runtime,
                self.dtype,
                self.settings.initialisation,
            ).weights
        return cycles(energy, start, steps, 1, falling)[0]

    def search(self, energy: Energy, steps: int) -> Tensor:
        members, x, y = self.settings.members, energy.x, energy.y
        order, cut = self.runtime.uniform(len(x)).argsort(), round(HELD_OUT_SHARE * len(x))
        scored, rest = order[: max(1, cut)], order[cut:]
        known = self.rows_of(x)
        if folds := known.folds:
            scored, rest = folds.scored[-1], folds.trained[-1]
        choices = self.runtime.uniform(CANDIDATES_PER_MEMBER * members, 2).to(self.dtype)
        on_the_rest = replace(energy, x=x[rest], y=y[rest], counts=known.counts_of(rest))
        candidates = self.train(on_the_rest, choices, steps)
        losses = self.heads.loss(self.outputs_at(x[scored], candidates), y[scored])
        return choices[pick_greedily(losses, members)]

    def find(self, energy: Energy, steps: int) -> Tensor:
        if not self.is_warm:
            self.picked = self.search(energy, steps)
        return self.train(energy, self.picked, steps)
