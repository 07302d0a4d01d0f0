"""An ensemble of MC dropout networks: p(y | x) is the mean over networks and over their passes."""

import torch
from torch import Tensor

from lapex.estimators.dropout import Dropout
from lapex.estimators.ensemble import Ensemble
from lapex.estimators.predictive import Predictive


class DropoutEnsemble(Dropout, Ensemble):
    def predict(self, x: Tensor) -> Predictive:
        count = self.settings.samples_each(self.networks)
        networks = map(self.network.with_weights, self.network.weights.split(1))
        outputs = torch.cat([self.passes(network, x, count) for network in networks])
        return Predictive(*self.heads.moments(outputs))
