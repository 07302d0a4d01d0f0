"""A classifier's MLP with a shortcut around each hidden layer's activation."""

from collections.abc import Iterator

from torch import Tensor

from lapex.networks.mlp import Masks, OneHeadedMLP, Trace
from lapex.networks.products import batched_product


class ResidualMLP(OneHeadedMLP):
    """A hidden layer computes h + f(Wh + b).

    The first layer, and any that changes the width, computes z + f(z) with z = Wh + b.
    """

    def _keeps_width(self, index: int) -> bool:
        return index > 0 and self.sizes[index] == self.sizes[index + 1]

    def __call__(self, x: Tensor) -> Tensor:
        return self.trace(x).output

    def trace(self, x: Tensor, masks: Masks | None = None) -> Trace:
        assert not masks, "A residual network has no dropout."
        inputs, hidden = [self._enter(x)], []
        for index, layer in enumerate(self.layers[:-1]):
            hidden.append(layer(inputs[-1]))
            shortcut = inputs[-1] if self._keeps_width(index) else hidden[-1].clone()
            inputs.append(shortcut + self.activation.apply(hidden[-1]))
        return Trace(inputs, hidden, {}, self.layers[-1](inputs[-1]).mT)

    def sweep(self, trace: Trace, output_gradient: Tensor) -> Iterator[tuple[int, Tensor]]:
        last, signal = len(self.layers) - 1, output_gradient.mT
        yield last, signal
        through_shortcut: Tensor | float = 0.0
        for index in reversed(range(last)):
            at_output = batched_product(self.layers[index + 1].weight.mT, signal) + through_shortcut
            signal = self.activation.chain(at_output.clone(), trace.hidden[index])
            if self._keeps_width(index):
                through_shortcut = at_output
            else:
                signal, through_shortcut = signal + at_output, 0.0
            yield index, signal
