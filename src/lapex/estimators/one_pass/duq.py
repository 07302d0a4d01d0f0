"""Deterministic uncertainty quantification (van Amersfoort et al. 2020).

K_c(x) = exp(−‖W_c f(x) − e_c‖² / 2nσ²) is the closeness to class c's centroid, a moving average of
its training rows. The loss is each K_c's binary cross-entropy, plus λ (‖∇ₓ Σ_c K_c‖ − 1)², which
keeps the features sensitive to the input.

The probabilities are the normalised K_c, and the epistemic score is −log max K_c.
"""

import torch
from torch import Tensor

from lapex.estimators.base import Estimator
from lapex.estimators.predictive import Predictive
from lapex.networks.descent import minimising
from lapex.networks.training import check_finite
from lapex.support.loops import Loops

CENTROID_RATE = 0.01


class DUQ(Estimator):
    saved = (*Estimator.saved, "centroids")
    centroids = torch.empty(0)
    units_per_output = 16
    """The embedding size n. The last layer holds the W_c of all the classes."""

    def embed(self, weights: Tensor, x: Tensor) -> Tensor:
        """Compute W_c f(x) for every class: (rows, classes, n)."""
        return self.network.with_weights(weights)(x)[0].unflatten(1, (self.outputs, -1))

    def log_kernels(self, embedded: Tensor) -> Tensor:
        return (embedded - self.centroids).square().mean(2) / (-2 * self.settings.length_scale**2)

    def loss(self, weights: Tensor, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        """Return the mean loss over the rows, and the rows' embeddings."""
        embedded = self.embed(weights, x.requires_grad_())
        near = self.log_kernels(embedded)
        far = (1e-6 - near.expm1()).log()
        (slopes,) = torch.autograd.grad(near.exp().sum(), x, create_graph=True)
        penalty = self.settings.gradient_penalty * (slopes.norm(dim=1) - 1).square()
        return (penalty - (y * near + (1 - y) * far).sum(1)).mean(), embedded.detach()

    def fit(self, x: Tensor, y: Tensor, loops: Loops) -> None:
        energy = self.energy(x, y)
        weights = self.network.weights.clone()
        # The centroids start at random points, each with the weight of one row per batch.
        sums = self.runtime.normal(self.outputs, self.units_per_output, dtype=self.dtype)
        counts, self.centroids = torch.ones_like(sums[:, :1]), sums.clone()
        for _ in minimising(energy, [weights], self.settings.steps_for(len(x))):
            (inputs,), (targets,) = energy.batch(1)
            loss, embedded = self.loss(weights, inputs, targets)
            (energy.counted_rows * loss + energy.prior_energy(weights).sum()).backward()
            is_seen = CENTROID_RATE * targets.any(0)[:, None].to(self.dtype)
            sums.lerp_((targets[..., None] * embedded).sum(0), is_seen)
            counts.lerp_(targets.sum(0)[:, None], is_seen)
            self.centroids = sums / counts
        self.network.weights.copy_(weights)
        check_finite(self.network)

    def predict(self, x: Tensor) -> Predictive:
        near = self.log_kernels(self.embed(self.network.weights, x))
        return Predictive(*self.heads.moments(near[None]), -near.amax(1, keepdim=True))
