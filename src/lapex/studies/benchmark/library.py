"""Finds laplace-torch's fastest way to a result, so that a speed-up is measured against that."""

import math
from collections.abc import Callable, Iterable
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import torch
from laplace import Laplace
from laplace.curvature import BackPackGGN, CurvlinopsGGN
from torch import Tensor, nn

from lapex.estimators.laplace.library import batches
from lapex.studies.benchmark.timing import Measurement, medians, milliseconds

BACKENDS = (CurvlinopsGGN, BackPackGGN)
"""The library's default backend, and the other one that is installed with it."""
FEWEST_ROWS, SLOWER = 4, 1.25
"""A trial has at least so many rows. The search ends at a batch so much slower than the best."""


class Problem(NamedTuple):
    module: nn.Module
    task: str
    indices: Tensor
    x: Tensor
    y: Tensor

    def posterior(self, backend: type, **options: Any) -> Any:
        """An unfitted posterior. It gets a copy of the module, because BackPACK adds hooks."""
        options |= {"backend": backend, "subnetwork_indices": self.indices}
        return Laplace(deepcopy(self.module), self.task, "subnetwork", "full", **options)

    def fit(self, posterior: Any, batch: int, rows: int | None = None) -> None:
        posterior.fit(batches(self.x[:rows], self.y[:rows], batch))

    def predict(self, posterior: Any, batch: int, rows: int | None = None) -> list[Any]:
        return [posterior(part, pred_type="glm") for part in self.x[:rows].split(batch)]


Step = Callable[[Any, int, int | None], Any]
"""`Problem.fit` or `Problem.predict`."""


@dataclass
class Way:
    """A step with one backend and one batch size. Calling it runs the step on all the rows."""

    step: Step
    posterior: Any
    batch: int

    def __call__(self) -> Any:
        return self.step(self.posterior, self.batch, None)

    def __str__(self) -> str:
        return f"{type(self.posterior.backend).__name__} at batch {self.batch}"


def fitted(problem: Problem, backends: Iterable[type], **options: Any) -> tuple[list[Any], str]:
    """Fit each backend on one row. Return the posteriors, and a note on the backends that fail."""
    posteriors, note = [], ""
    for backend in backends:
        try:
            problem.fit(posterior := problem.posterior(backend, **options), 1, 1)
            posteriors.append(posterior)
        except (RuntimeError, NotImplementedError, AssertionError, AttributeError) as error:
            note += f"; {backend.__name__} fails: {str(error).split('.')[0]}"
    return posteriors, note


def fastest(step: Step, posteriors: Iterable[Any], rows: int) -> Way:
    """Double each backend's batch until its time per row rises, and return the best of all."""
    times: list[tuple[float, Way]] = []
    for posterior in posteriors:
        batch, best = 1, math.inf
        while batch <= rows:
            tried = min(rows, max(batch, FEWEST_ROWS))
            (seconds,) = medians(1, partial(step, posterior, batch, tried))
            times.append((seconds / tried, Way(step, posterior, batch)))
            if seconds / tried > SLOWER * best:
                break
            batch, best = 2 * batch, min(best, seconds / tried)
    return min(times, key=lambda pair: pair[0])[1]


def speed_up(name: str, theirs: float, ours: float, note: object) -> Measurement:
    detail = f"{milliseconds(ours)} against {milliseconds(theirs)} for {note}"
    return Measurement(name, theirs / ours, "× laplace-torch", detail)


def variances(way: Way) -> Tensor:
    """The variances (rows, outputs) from a way to predict in regression."""
    return torch.cat([covariance for _, covariance in way()]).diagonal(dim1=1, dim2=2)
