"""Tunes the prior precision and the noise by maximising the evidence (thesis section 3.1.1)."""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from lapex.networks.adam import Adam

LogEvidence = Callable[[Tensor, Tensor], Tensor]
"""A function of the prior precision (1,) and the noise's standard deviation (noises,)."""

THESIS_START, THESIS_RATE = 1.0, 0.1
"""The thesis starts both logarithms at 1, and moves them with Adam at this rate."""

LOG_BOUNDS = (math.log(1e-8), math.log(1e12))
"""Bounds on both logarithms. Without them, exactly fitted data would drive the noise to zero."""


def maximise(log_evidence: LogEvidence, steps: int | None, zeros: Tensor) -> tuple[Tensor, Tensor]:
    """Return the prior precision and noise after `steps` of Adam, or at convergence if None.

    `zeros` has one entry for each hyperparameter.
    """

    def loss_and_gradient(logarithms: Tensor) -> tuple[Tensor, Tensor]:
        point = logarithms.detach().requires_grad_()
        with torch.enable_grad():
            loss = -log_evidence(point[:1].exp(), point[1:].exp()).sum()
        return loss.detach(), torch.autograd.grad(loss, point)[0]

    if steps is None:
        logarithms = _converge(loss_and_gradient, zeros)
    else:
        logarithms = zeros + THESIS_START
        optimiser = Adam(logarithms, THESIS_RATE)
        for _ in range(steps):
            optimiser.step(loss_and_gradient(logarithms)[1])
    return logarithms[:1].exp(), logarithms[1:].exp()


def _converge(function: Callable[[Tensor], tuple[Tensor, Tensor]], start: Tensor) -> Tensor:
    from scipy.optimize import minimize  # takes half a second, and the thesis's recipe skips it

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = function(start.new_tensor(point))
        return float(loss), gradient.cpu().numpy()

    result = minimize(
        objective,
        start.cpu().numpy(),
        jac=True,
        method="L-BFGS-B",
        bounds=[LOG_BOUNDS] * len(start),
        options={"ftol": 1e-13, "gtol": 1e-6},
    )
    return start.new_tensor(result.x)
