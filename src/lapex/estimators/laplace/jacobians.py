"""The Jacobian of the mean with respect to a subset of the weights (thesis equation 3.5).

In an MLP, ∂fₖ/∂W[u, i] = signal[u, k] · input[i], where the signal is ∂fₖ/∂(pre-activation u).
One backward sweep gives the signals of all outputs. Only the subset's entries are then formed.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import torch
from torch import Tensor
from torch.nn import functional

from lapex.networks.mlp import Trace

if TYPE_CHECKING:
    from lapex.estimators.laplace.subset import Subset


def inputs_with_bias(trace: Trace, layer: int) -> Tensor:
    """A layer's inputs with a row of ones for the bias: (inputs + 1, rows)."""
    return functional.pad(trace.inputs[layer][0], (0, 0, 0, 1), value=1.0)


def signals(
    subset: "Subset", trace: Trace, lowest_units: Tensor | None = None
) -> Iterator[tuple[int, Tensor]]:
    """Yield each layer's ∂f/∂(pre-activations), (units, k, rows), down to the subset's lowest.

    If `lowest_units` is given, the lowest layer's signal covers only those units.
    """
    network, outputs, rows = subset.network, subset.outputs, trace.output.shape[1]
    last = len(network.layers) - 1
    signal = torch.eye(outputs, device=trace.output.device, dtype=trace.output.dtype)[..., None]
    for layer in range(last, subset.lowest - 1, -1):
        units = lowest_units if layer == subset.lowest and lowest_units is not None else slice(None)
        if layer == last:
            yield layer, signal[units].expand(-1, -1, rows)
            continue
        weight = network.layers[layer + 1].weight[0, : len(signal)].T[units]
        hidden = trace.hidden[layer][0, units]
        slope = network.activation.chain(torch.ones_like(hidden), hidden)[:, None]
        signal = (weight @ signal.flatten(1)).unflatten(1, (outputs, -1))
        signal = signal * slope if layer == last - 1 else signal.mul_(slope)
        yield layer, signal


def jacobian(subset: "Subset", trace: Trace) -> Tensor:
    """(subset size, k, rows)"""
    result = trace.output.new_empty(subset.size, subset.outputs, trace.output.shape[1])
    for layer, signal in signals(subset, trace, subset.lowest_units):
        if part := subset.parts.get(layer):
            units = subset.lowest_rows if layer == subset.lowest else part.units
            entries = torch.index_select(signal, 0, units, out=result[part.span])
            entries *= inputs_with_bias(trace, layer)[part.inputs, None]
    return result
