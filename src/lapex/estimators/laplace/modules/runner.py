"""Runs lapex's copy of a user's module as its owner would."""

import io
import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_leaves

from lapex.estimators.laplace.modules.arguments import Arguments
from lapex.estimators.laplace.modules.exactness import exact_on
from lapex.support.errors import LapexError

Cast = Callable[[Tensor, torch.dtype], torch.dtype]
CASTS: dict[str, Cast] = {
    "as given": lambda tensor, weights: tensor.dtype,
    "floats": lambda tensor, weights: weights if tensor.is_floating_point() else tensor.dtype,
    "indices": lambda tensor, weights: weights if tensor.is_floating_point() else torch.int64,
    "all": lambda tensor, weights: weights,
}
"""The types to give an input, in the order in which they are tried until the module accepts one."""
REFUSALS = (RuntimeError, IndexError, TypeError, ValueError, KeyError, AssertionError)


def uncompiled(module: nn.Module) -> nn.Module:
    """The module inside `torch.compile`'s wrapper, or else the module itself."""
    return dict(module.named_children()).get("_orig_mod", module)


def _reloaded_scripts(module: nn.Module) -> dict[int, Any]:
    """Copies of the scripted parts, by the originals' ids.

    A plain copy would share the optimised code of earlier calls, which hides its layers.
    """
    if isinstance(module, torch.jit.ScriptModule):
        with warnings.catch_warnings(action="ignore"):  # of TorchScript's deprecation
            return {id(module): torch.jit.load(io.BytesIO(module.save_to_buffer()))}
    return {
        key: copy for child in module.children() for key, copy in _reloaded_scripts(child).items()
    }


@torch.inference_mode(False)
@torch.no_grad()
def copied(module: nn.Module, device: torch.device) -> nn.Module:
    """Copy a module to a device: uncompiled, in evaluation mode and in at least float32."""
    module = uncompiled(module)
    # deepcopy refuses tensors that have a graph, which hooks such as weight_norm's leave behind.
    values = tree_leaves([vars(part) for part in module.modules()])
    detached = {id(v): v.detach() for v in values if isinstance(v, Tensor) and not v.is_leaf}
    copy = deepcopy(module, detached | _reloaded_scripts(module))
    for parent in list(copy.modules()):
        for name, child in parent.named_children():
            if uncompiled(child) is not child:
                setattr(parent, name, uncompiled(child))
    copy = copy.to(device).eval()
    is_half = any(parameter.dtype.itemsize < 4 for parameter in copy.parameters())
    return copy.float() if is_half else copy


class Runner:
    def __init__(self, module: nn.Module, casts: Sequence[str] = tuple(CASTS)) -> None:
        """`module` is a copy, and `casts` are keys of `CASTS`."""
        self.module, self.casts = module, casts
        weight = next(module.parameters())
        self.device, self.dtype = weight.device, weight.dtype
        self.is_scripted = any(
            isinstance(part, torch.jit.ScriptModule) for part in module.modules()
        )
        self._accepted: dict[tuple[torch.dtype, ...], str] = {}
        """For the types of some inputs, the cast with which the module has run."""

    def __call__(self, arguments: Arguments) -> Any:
        """Whatever the module returns. Inputs keep their type, unless the module refuses it."""
        types = tuple(tensor.dtype for tensor in arguments.tensors())
        failures = {}
        for cast in [self._accepted[types]] if types in self._accepted else self.casts:
            try:
                output = self._run(arguments, CASTS[cast])
            except torch.OutOfMemoryError:
                raise
            except REFUSALS as error:
                failures[cast] = error
            else:
                self._accepted[types] = cast
                return output
        cause = failures.get("floats") or failures[cast]
        message = f"The module fails on rows of {arguments.in_words()}: {cause}"
        raise LapexError(message) from cause

    def _run(self, arguments: Arguments, cast: Cast) -> Any:
        # The inputs are copied, since the module may change them in place.
        given = arguments.with_tensors(lambda t: t.to(self.device, cast(t, self.dtype), copy=True))
        if self.is_scripted or self.device.type == "cuda" or torch.is_autocast_enabled("cpu"):
            with ExitStack() as stack:
                stack.enter_context(torch.autocast(self.device.type, enabled=False))
                stack.enter_context(exact_on(self.device, self.module))
                # Optimised TorchScript hides its layers inside one node of autograd's graph.
                stack.enter_context(torch.jit.optimized_execution(False))
                return self.module(*given.positional, **given.keywords)
        return self.module(*given.positional, **given.keywords)
