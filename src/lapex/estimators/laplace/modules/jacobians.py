"""The Jacobian of any module's output with respect to some of its parameters.

The fast way takes one backward pass of the whole batch for each output (see `layers.py`). It needs
two things to hold, and both are checked. A parameter must act only through the watched layers,
which autograd's graph shows. Rows must not interact, which one more backward pass shows: that of
the probe, a random weighted sum of all the outputs. Any other parameter is left to autograd.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate
from typing import Any, NamedTuple

import torch
from torch import Tensor

from lapex.estimators.laplace.modules.arguments import Arguments
from lapex.estimators.laplace.modules.layers import Use, Watcher

BATCHED_VALUES = 2_000_000
"""If all the outputs' signals have fewer values than this, one backward pass gives them all."""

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
        with Watcher(chosen.entries) as watcher:
            output = module(_copy(x))
        flat = output.reshape(len(output) if output.ndim else 1, -1)
        probe = torch.randn(flat.shape, generator=torch.Generator().manual_seed(0)).to(flat)
        columns = _fast_columns(flat, probe, chosen.entries, watcher.uses)
        if left := {p: at for p, at in chosen.entries.items() if p not in columns}:
            columns |= _slow_columns(module, x, flat, probe, left)
    ordered = _gather(torch.cat([columns[p] for p in chosen.entries], 2), chosen.order)
    return ordered.view(*output.shape, -1), output.detach()


def _copy(x: Any) -> Any:
    """A module may change its input in place. The runner of `Arguments` copies them itself."""
    return x.clone() if isinstance(x, Tensor) else x


def graph_edges(output: Tensor, sources: Callable[[Any], Any]) -> Iterator[Any]:
    """Walk autograd's graph, and yield the node at the end of each edge that `sources` lists."""
    seen, waiting = set(), [output.grad_fn] if output.grad_fn else []
    for node in waiting:
        for source in (source for source, _ in sources(node) if source):
            yield source
            if source not in seen:
                seen.add(source)
                waiting.append(source)


def _fast_columns(output: Tensor, probe: Tensor, entries: Entries, uses: list[Use]) -> Entries:
    """The columns (rows, outputs, entries) of the parameters for which the fast way is right."""
    edges = graph_edges(output, lambda node: node.next_functions)
    unexplained = Counter(node.variable for node in edges if hasattr(node, "variable"))
    columns = {p: output.new_zeros(*output.shape, len(at)) for p, at in entries.items()}
    for use, signal, of_probe in _signals(output, probe, uses):
        if by_row := _layout(signal, of_probe, probe):
            columns[use.parameter] += _products(use, by_row(signal), by_row(use.inputs))
            unexplained[use.parameter] -= 1
    return {parameter: part for parameter, part in columns.items() if not unexplained[parameter]}


def _signals(
    output: Tensor, probe: Tensor, uses: list[Use]
) -> Iterator[tuple[Use, Tensor, Tensor]]:
    """Yield each use that the output depends on, its signals for all outputs, and the probe's."""
    pairs = list(zip(uses, _gradients(output, [use.output for use in uses], probe), strict=True))
    probed = [(use, use.read_signal(gradient)) for use, gradient in pairs if gradient is not None]
    signals = [signal.new_empty(output.shape[1], *signal.shape) for _, signal in probed]
    values = sum(gradient.numel() for _, gradient in pairs if gradient is not None)
    is_small = output.shape[1] * values <= BATCHED_VALUES
    by_output = _gradients_by_output(output, [use.output for use, _ in probed], is_small)
    for index, gradients in enumerate(by_output):
        for (use, _), signal, gradient in zip(probed, signals, gradients, strict=True):
            signal[index] = use.read_signal(gradient)
    for (use, of_probe), signal in zip(probed, signals, strict=True):
        yield use, signal, of_probe


def _gradients_by_output(
    output: Tensor, sources: Sequence[Any], at_once: bool
) -> Iterable[Sequence[Tensor]]:
    """The sources' gradients for each of the k outputs, summed over the rows.

    With few rows, a backward pass mostly waits for the weights to be read. One batched pass for all
    the outputs reads them once.
    """
    units = torch.eye(output.shape[1]).to(output)[:, None].expand(-1, *output.shape)
    if at_once and sources and len(units) > 1:
        with suppress(RuntimeError):  # some operations have no batched form
            options = {"retain_graph": True, "is_grads_batched": True}
            return zip(*torch.autograd.grad(output, sources, units, **options), strict=True)
    return (_gradients(output, sources, unit) for unit in units)


def _layout(signal: Tensor, of_probe: Tensor, probe: Tensor) -> Callable[[Tensor], Tensor] | None:
    """Returns a function that splits (..., positions, n) into (..., rows, positions of a row, n).

    Most layers have the rows first, but torch's attention has them after the sequence. A layout is
    right if each row's signals, weighted by the probe, add up to the probe's signal in that row. If
    rows interact, neither layout is right.
    """

    def rows_first(values: Tensor) -> Tensor:
        return values.unflatten(-2, (len(probe), -1))

    def rows_last(values: Tensor) -> Tensor:
        return values.unflatten(-2, (-1, len(probe))).transpose(-2, -3)

    for by_row in (rows_first, rows_last) if len(of_probe) % len(probe) == 0 else ():
        terms = probe.T[..., None, None] * by_row(signal)
        errors = (terms.sum(0) - by_row(of_probe)).flatten(1).norm(dim=1)
        if _are_rounding_errors(errors, torch.linalg.vector_norm(terms, dim=(0, 2, 3))):
            return by_row
    return None


def _are_rounding_errors(errors: Tensor, sizes: Tensor) -> bool:
    """Each error is compared with its own size, so that a large one can't hide the others."""
    epsilon = torch.finfo(errors.dtype).eps
    return bool((errors <= min(1e4 * epsilon, 0.05) * sizes + 10 * epsilon * sizes.max()).all())


def _products(use: Use, signal: Tensor, inputs: Tensor) -> Tensor:
    """Sum signal (outputs, rows, positions, units) times inputs (rows, positions, inputs)."""
    *_, positions, units = signal.shape
    if positions * len(use.unit_of) <= units * inputs.shape[2]:
        terms = _gather(signal, use.unit_of).mul_(_gather(inputs, use.input_of))
        return (terms.sum(2) if positions > 1 else terms[:, :, 0]).transpose(0, 1)
    pairs = torch.einsum("krpu,rpi->rkui", signal, inputs.to(signal))
    return pairs[..., use.unit_of, use.input_of]


def _slow_columns(
    module: Callable[[Any], Tensor], x: Any, output: Tensor, probe: Tensor, entries: Entries
) -> Entries:
    """Differentiate each row alone, unless that fails to give the probe's gradient."""
    if isinstance(x, Tensor | Arguments) and len(x) == len(output) > 1:
        with suppress(RuntimeError, ValueError):  # some modules refuse a single row
            alone = (_by_autograd(module(_copy(row)).reshape(1, -1), entries) for row in x.split(1))
            columns = [torch.cat(parts) for parts in zip(*alone, strict=True)]
            terms = torch.cat(columns, 2).flatten(0, 1)
            errors = probe.flatten() @ terms - torch.cat(_picked(output, entries, probe))
            if _are_rounding_errors(errors.abs(), terms.norm(dim=0)):
                return dict(zip(entries, columns, strict=True))
    # The time of this grows with the square of the number of rows.
    return dict(zip(entries, _by_autograd(output, entries), strict=True))


def _by_autograd(output: Tensor, entries: Entries) -> list[Tensor]:
    """Take one backward pass for each value of the output, and keep only the chosen entries."""
    columns = [output.new_empty(output.numel(), len(at)) for at in entries.values()]
    for index in range(output.numel()):
        unit = output.new_zeros(output.shape)
        unit.view(-1)[index] = 1
        picked = _picked(output, entries, unit)
        for part, values in zip(columns, picked, strict=True):
            part[index] = values
    return [part.unflatten(0, output.shape) for part in columns]


def _picked(output: Tensor, entries: Entries, weights: Tensor) -> list[Tensor]:
    """The chosen entries of the gradient of a weighted sum of the output."""
    pairs = zip(_gradients(output, list(entries), weights), entries.values(), strict=True)
    return [output.new_zeros(len(at)) if g is None else g.to_dense().take(at) for g, at in pairs]


def _gradients(output: Tensor, sources: Sequence[Any], weights: Tensor) -> Sequence[Any]:
    if not (output.requires_grad and sources):
        return [None] * len(sources)
    return torch.autograd.grad(output, sources, weights, retain_graph=True, allow_unused=True)


def _gather(values: Tensor, indices: Tensor) -> Tensor:
    """values[..., indices], which takes several times as long on a CPU."""
    return values.gather(-1, indices.expand(*values.shape[:-1], -1))
