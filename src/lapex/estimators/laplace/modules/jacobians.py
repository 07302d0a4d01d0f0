"""The Jacobian of any module's output with respect to some of its parameters.

The fast way takes one backward pass of the whole batch for each output (see `layers.py`). It
assumes that rows don't interact, and that a parameter acts only through the watched layers. Neither
is taken on trust. One more backward pass gives the exact gradient of a random weighted sum of the
outputs, and a parameter whose columns don't reproduce that gradient is left to autograd.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate
from typing import Any, NamedTuple

import torch
from torch import Tensor

from lapex.estimators.laplace.modules.layers import Use, Watcher

Entries = dict[Tensor, Tensor]
"""The chosen positions in each flattened parameter."""


class Chosen(NamedTuple):
    entries: Entries
    order: Tensor
    """Puts columns that are grouped by parameter into the order of the given indices."""


def choose(parameters: Sequence[Tensor], indices: Tensor) -> Chosen:
    """Group indices by parameter. They count as `torch.nn.utils.parameters_to_vector` does."""
    indices, places = indices.to(parameters[0].device).sort()
    starts = [0, *accumulate(parameter.numel() for parameter in parameters)]
    groups = indices.tensor_split(torch.searchsorted(indices, indices.new_tensor(starts[1:])).cpu())
    parts = zip(parameters, groups, starts, strict=False)
    return Chosen({p: group - start for p, group, start in parts if len(group)}, places.argsort())


def jacobian(module: Callable[[Any], Tensor], x: Any, chosen: Chosen) -> tuple[Tensor, Tensor]:
    """Return the Jacobian (*output shape, chosen indices), and the module's output."""
    with torch.inference_mode(False), torch.enable_grad():
        x = x.clone() if isinstance(x, Tensor) else x  # the module may change it in place
        rows = [row.clone() for row in x.split(1)] if isinstance(x, Tensor) else []
        with Watcher(chosen.entries) as watcher:
            output = module(x)
        columns = _columns(module, rows, output.reshape(len(output), -1), chosen, watcher.uses)
    ordered = _gather(torch.cat([columns[p] for p in chosen.entries], 2), chosen.order)
    return ordered.view(*output.shape, -1), output.detach()


def _columns(
    module: Callable[[Any], Tensor],
    rows: list[Tensor],
    output: Tensor,
    chosen: Chosen,
    uses: list[Use],
) -> Entries:
    """Each parameter's columns (rows, outputs, entries), by the fastest way that is right."""
    probe = torch.randn(output.shape, generator=torch.Generator().manual_seed(0)).to(output)
    gradients = _gradients(output, [*chosen.entries, *(use.output for use in uses)], probe)
    exact = dict(zip(chosen.entries, _picked(gradients, chosen.entries), strict=False))
    columns = {p: output.new_zeros(*output.shape, len(at)) for p, at in chosen.entries.items()}

    def wrong() -> Entries:
        return {
            p: at for p, at in chosen.entries.items() if not _agree(columns[p], probe, exact[p])
        }

    reached = zip(uses, gradients[len(exact) :], strict=True)
    probed = [(use, use.read_signal(found)) for use, found in reached if found is not None]
    del gradients, reached
    for use, part in _from_signals(output, probe, probed):
        columns[use.parameter] += part
    if len(rows) == len(output) > 1 and (left := wrong()):
        alone = (_by_autograd(module(row).reshape(1, -1), left) for row in rows)
        with suppress(RuntimeError, ValueError):  # some modules refuse a single row
            columns |= dict(zip(left, map(torch.cat, zip(*alone, strict=True)), strict=True))
    if left := wrong():  # The rows interact, so the time grows with the square of their number.
        columns |= dict(zip(left, _by_autograd(output, left), strict=True))
    return columns


def _gather(values: Tensor, indices: Tensor) -> Tensor:
    """values[..., indices], which takes several times as long on a CPU."""
    return values.gather(-1, indices.expand(*values.shape[:-1], -1))


def _gradients(output: Tensor, sources: Sequence[Any], weights: Tensor) -> Sequence[Tensor | None]:
    if not (output.requires_grad and sources):
        return [None] * len(sources)
    return torch.autograd.grad(output, sources, weights, retain_graph=True, allow_unused=True)


def _picked(gradients: Sequence[Tensor | None], entries: Entries) -> Iterator[Tensor]:
    for gradient, (parameter, at) in zip(gradients, entries.items(), strict=False):
        yield parameter.new_zeros(len(at)) if gradient is None else gradient.to_dense().take(at)


def _agree(columns: Tensor, probe: Tensor, gradient: Tensor) -> bool:
    """Whether the columns, weighted by the probe, sum to the gradient up to rounding errors."""
    terms = columns.flatten(0, 1)
    tolerance = min(1e4 * torch.finfo(terms.dtype).eps, 0.05)
    return bool((probe.flatten() @ terms - gradient).norm() <= tolerance * terms.norm())


def _from_signals(
    output: Tensor, probe: Tensor, probed: list[tuple[Use, Tensor]]
) -> Iterator[tuple[Use, Tensor]]:
    """Yield each use's part of its parameter's columns. `probed` has the probe's signals."""
    rows, outputs = output.shape
    probed = [(use, signal) for use, signal in probed if len(signal) % rows == 0]
    signals = [signal.new_empty(outputs, *signal.shape) for _, signal in probed]
    for index, unit in enumerate(torch.eye(outputs).to(output)):
        gradients = _gradients(output, [use.output for use, _ in probed], unit.expand_as(output))
        for (use, _), signal, gradient in zip(probed, signals, gradients, strict=True):
            signal[index] = use.read_signal(gradient)  # type: ignore[arg-type]
    for (use, of_probe), signal in zip(probed, signals, strict=True):
        by_row = _layout(signal, of_probe, probe)
        yield use, _products(use, by_row(signal), by_row(use.inputs))


def _layout(signal: Tensor, of_probe: Tensor, probe: Tensor) -> Callable[[Tensor], Tensor]:
    """Returns a function that splits (..., positions, n) into (..., rows, positions of a row, n).

    Most layers have the rows first, but torch's attention has them after the sequence. The right
    layout is the one in which the outputs' signals add up to the probe's signal.
    """

    def rows_first(values: Tensor) -> Tensor:
        return values.unflatten(-2, (len(probe), -1))

    def rows_last(values: Tensor) -> Tensor:
        return values.unflatten(-2, (-1, len(probe))).transpose(-2, -3)

    def error(by_row: Callable[[Tensor], Tensor]) -> float:
        total = (probe.T[..., None, None] * by_row(signal)).sum(0)
        return float((total - by_row(of_probe)).norm())

    return rows_first if len(of_probe) == len(probe) else min(rows_first, rows_last, key=error)


def _products(use: Use, signal: Tensor, inputs: Tensor) -> Tensor:
    """Sum signal (outputs, rows, positions, units) times inputs (rows, positions, inputs)."""
    *_, positions, units = signal.shape
    if positions * len(use.unit_of) <= units * inputs.shape[2]:
        terms = _gather(signal, use.unit_of).mul_(_gather(inputs, use.input_of))
        return (terms.sum(2) if positions > 1 else terms[:, :, 0]).transpose(0, 1)
    pairs = torch.einsum("krpu,rpi->rkui", signal, inputs.to(signal))
    return pairs[..., use.unit_of, use.input_of]


def _by_autograd(output: Tensor, entries: Entries) -> list[Tensor]:
    """Take one backward pass for each value of the output, and keep only the chosen entries."""
    columns = [output.new_empty(output.numel(), len(at)) for at in entries.values()]
    for index in range(output.numel()):
        unit = output.new_zeros(output.shape)
        unit.view(-1)[index] = 1
        picked = _picked(_gradients(output, list(entries), unit), entries)
        for part, values in zip(columns, picked, strict=True):
            part[index] = values
    return [part.unflatten(0, output.shape) for part in columns]
