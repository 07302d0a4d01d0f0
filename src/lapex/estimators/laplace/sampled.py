"""Monte Carlo prediction (thesis section 3.1.3), without a copy of the network for each sample."""

import torch
from torch import Tensor

from lapex.estimators.laplace.subset import Part, Subset
from lapex.networks.mlp import Layer

DENSE_SHARE = 1 / 16
"""If more than this share of a layer's weights is sampled, copying the layer is faster."""


class SampledNetworks:
    """Networks that differ from the MAP one by `deviations` (samples, subset size).

    Layers below the subset run only once. A layer with few sampled weights applies the MAP
    weights and adds a sparse correction.
    """

    def __init__(self, subset: Subset, deviations: Tensor) -> None:
        self.network = subset.network
        self.copies: dict[int, Layer] = {}
        self.corrections: dict[int, tuple[Part, Tensor, Tensor]] = {}
        for index, part in subset.parts.items():
            weight, bias = self.network.layers[index]
            values = deviations[:, part.span]
            if len(part.units) > DENSE_SHARE * weight.numel():
                both = torch.cat([weight, bias], 2).repeat(len(values), 1, 1)
                both[:, part.units, part.inputs] += values
                self.copies[index] = Layer(both[..., :-1].contiguous(), both[..., -1:].contiguous())
            else:
                # A bias is treated as a weight of zero on input 0, plus its deviation.
                is_bias = part.inputs == weight.shape[2]
                part = part._replace(inputs=part.inputs * ~is_bias)
                of_weights, of_biases = values * ~is_bias, values * is_bias
                self.corrections[index] = part, of_weights[..., None], of_biases[..., None]
        self.samples = len(deviations)

    def __call__(self, x: Tensor) -> Tensor:
        """(rows, inputs) → (samples, rows, 2k)"""
        values = x.mT[None]
        for index in range(len(self.network.layers)):
            if index:
                values = self.network.activation.apply(values)
            values = self._layer(index, values)
        return values.mT

    def _layer(self, index: int, inputs: Tensor) -> Tensor:
        if index in self.copies:
            return self.copies[index](inputs.expand(self.samples, -1, -1))
        values = self.network.layers[index].shared(inputs)
        if index in self.corrections:
            part, of_weights, of_biases = self.corrections[index]
            correction = torch.addcmul(of_biases, of_weights, inputs.index_select(1, part.inputs))
            values = values.expand(self.samples, -1, -1).contiguous()
            values.index_add_(1, part.units, correction)
        return values
