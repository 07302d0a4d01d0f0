"""Monte Carlo dropout (Gal and Ghahramani 2016; thesis section 2.2.2).

p(y | x) = 1/M Σₘ p(y | x, θᵐ), where each pass drops units of one hidden layer afresh for each row.
"""

from torch import Tensor

from lapex.estimators.base import Estimator
from lapex.estimators.predictive import Predictive
from lapex.networks.mlp import MLP, Masks


class Dropout(Estimator):
    @property
    def layer(self) -> int:
        """The hidden layer whose outputs are dropped. Of four layers, "middle" is the second."""
        last = len(self.settings.hidden) - 1
        return last if self.settings.dropout_layer == "last" else last // 2

    def draw_masks(self, members: int, rows: int) -> Masks:
        rate, width = self.settings.dropout_rate, self.settings.hidden[self.layer]
        kept = self.runtime.uniform(members, width, rows).ge_(rate)
        return {self.layer: kept.to(self.dtype).div_(1 - rate)}

    def passes(self, network: MLP, x: Tensor, count: int) -> Tensor:
        """Run `count` dropout passes: (count, rows, outputs). Layers below the dropout run once."""
        masks = self.draw_masks(count, len(x))
        values = x.mT[None]
        for index, layer in enumerate(network.layers[:-1]):
            values = network.activation.apply(layer.shared(values))
            if index in masks:
                values = values * masks[index]
        return network.layers[-1].shared(values).mT

    def predict(self, x: Tensor) -> Predictive:
        return Predictive(*self.heads.moments(self.passes(self.network, x, self.settings.members)))
