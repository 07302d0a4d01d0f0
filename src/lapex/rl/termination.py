"""A classifier that learns in which states the environment terminates an episode."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from lapex.estimators.scaled import ScaledEstimator
from lapex.estimators.settings import EstimatorSettings
from lapex.rl.buffer import Buffer
from lapex.rl.settings import TERMINATION_METHOD, DynamicsSettings
from lapex.support.loops import Loops
from lapex.support.runtime import Runtime

HIDDEN, LEARNING_RATE, PRIOR_PRECISION = (32, 32), 0.01, 0.1
LEAST_SHARE = 0.1
"""Terminal states are rare, so they are repeated until they are this share of the other rows."""


class TerminationModel:
    """Learns from terminations only, since a time limit says nothing about the state it ends in."""

    saved = ("scaled", "trainer", "has_seen_termination")

    def __init__(self, state_size: int, settings: DynamicsSettings, runtime: Runtime) -> None:
        """It trains for as many steps as the dynamics model, whose `settings` these are."""
        shared = {"epochs", "max_steps", "batch_size", "warm_start"}
        own = EstimatorSettings(
            task="classification",
            hidden=HIDDEN,
            learning_rate=LEARNING_RATE,
            anneal=True,
            prior_precision=PRIOR_PRECISION,
            validation_folds=None,
            **settings.model_dump(include=shared),
        )
        self.scaled = ScaledEstimator(TERMINATION_METHOD, state_size, 2, own, runtime)
        self.trainer, self.device = self.scaled.estimator.trainer, runtime.device
        self.has_seen_termination = False

    def fit(self, buffer: Buffer, loops: Loops) -> None:
        """Train on the buffer's next states. Without a termination there is nothing to learn."""
        terminated = buffer.terminations(self.device)
        if terminated.any():
            self.has_seen_termination = True
            self.train(buffer.tensors(self.device)[2], terminated, loops)

    def train(self, states: Tensor, terminated: Tensor, loops: Loops) -> None:
        count = int(terminated.sum())
        copies = math.ceil(LEAST_SHARE * (len(states) - count) / max(count, 1))
        repeats = torch.where(terminated, max(copies, 1), 1)
        labels = torch.stack([~terminated, terminated], 1).float()
        states, labels = (rows.repeat_interleave(repeats, 0) for rows in (states, labels))
        # A loop of its own keeps the training's counters apart from those of the dynamics model.
        for _ in loops.range("termination model", 1):
            self.scaled.fit(states, labels, loops)

    def probability(self, states: Tensor) -> Tensor:
        """The probability (...) that the episode ends on reaching the states (..., state size)."""
        if not self.has_seen_termination:
            return torch.zeros(states.shape[:-1], device=states.device)
        logits = self.scaled.estimator.network(self.scaled.standardise(states.flatten(0, -2)))[0]
        return (logits[:, 1] - logits[:, 0]).sigmoid_().view(states.shape[:-1])

    def survival(self, paths: Tensor) -> Tensor:
        """The probability that the episode is still running after each number of steps.

        `paths` (steps, n, state size) are the states after each step. The result is (steps + 1, n),
        and its first row is 1.
        """
        return functional.pad((1 - self.probability(paths)).cumprod(0), (0, 0, 1, 0), value=1.0)
