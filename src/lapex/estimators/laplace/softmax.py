"""The Laplace posterior of a classifier, which has no noise to tune."""

import torch
from torch import Tensor

from lapex.estimators.laplace import evidence
from lapex.estimators.laplace.posterior import Batches, Posterior
from lapex.networks.heads import SoftmaxHead


class SoftmaxPosterior(Posterior):
    def fit_batches(self, batches: Batches) -> None:
        self.loss = self.curvature.zeros()
        super().fit_batches(batches)

    def observe(self, output: Tensor, y: Tensor) -> Tensor:
        self.loss += SoftmaxHead().loss(output, y).double().sum()
        return output.softmax(1).sqrt().T

    def log_likelihood(self, noise: Tensor) -> Tensor:
        return -self.loss

    def maximise_evidence(self, steps: int | None) -> tuple[Tensor, Tensor]:
        start = self.curvature.zeros(1)
        one = start + 1
        best, _ = evidence.maximise(lambda prior, _: self.log_evidence(prior, one), steps, start)
        return best, one

    def logits(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """The linearised network's mean (rows, classes) and covariance (rows, classes, classes)."""
        traces = map(self.network.trace, x.split(self.chunk_rows))
        parts = [(trace.output[0], self.curvature.covariance(trace)) for trace in traces]
        means, covariances = zip(*parts, strict=True)
        return torch.cat(means), torch.cat(covariances)
