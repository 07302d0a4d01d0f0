"""Reads what a module returns as means or logits, with k values for each row or position."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from lapex.support.errors import LapexError

NAMES = ("logits", "out")
"""The keys under which Hugging Face's and torchvision's models return their logits."""


def main_tensor(returned: Any) -> Tensor:
    """The means or the logits: a tensor, the first of a tuple, or the item that is named so."""
    if isinstance(returned, Tensor):
        return returned
    found = getattr(returned, "logits", None)
    if found is None and isinstance(returned, Mapping):
        named = [returned[name] for name in NAMES if name in returned] or list(returned.values())
        found = named[0] if len(named) == 1 else None
    elif found is None and isinstance(returned, tuple | list) and returned:
        found = returned[0]
    if not isinstance(found, Tensor):
        raise LapexError(
            f"The module returns {type(returned).__name__}. It must return a tensor, a tuple that "
            "starts with one, or an object or a dictionary that has `logits`."
        )
    return found


def _mean_and_variance(returned: Any) -> tuple[Tensor, Tensor]:
    if isinstance(returned, tuple | list) and len(returned) == 2:
        return returned[0], returned[1]
    if isinstance(returned, torch.distributions.Distribution):
        return returned.mean, returned.variance
    if isinstance(returned, Tensor) and returned.ndim > 1 and returned.shape[1] % 2 == 0:
        mean, variance = returned.chunk(2, 1)
        return mean, variance
    raise LapexError(
        "With task='heteroscedastic', the module must return a pair (mean, variance), a torch "
        "distribution, or one tensor with the means and then the variances on its second axis."
    )


class Layout(NamedTuple):
    task: str
    class_axis: int | None = None
    """If each row has outputs at several positions: the axis, 1 or -1, that has the classes."""

    def by_position(self, output: Tensor, rows: int) -> Tensor:
        """Arrange one tensor as (rows, *positions, values)."""
        if rows > 1 and output.shape[:1] != (rows,):
            raise LapexError(
                f"The module must return a row for each row of x. For {rows} rows it returns the "
                f"shape {tuple(output.shape)}."
            )
        if self.class_axis is None:
            return output.reshape(rows, -1)
        return output.movedim(self.class_axis, -1)

    def padded(self, logits: Tensor) -> Tensor:
        """A classifier's single logit gets a logit of 0 before it."""
        is_single = self.task == "classification" and logits.shape[-1] == 1
        return functional.pad(logits, (1, 0)) if is_single else logits

    def means(self, returned: Any, rows: int) -> Tensor:
        """The means or the logits: (rows, *positions, k)."""
        if self.task == "heteroscedastic":
            return self.by_position(_mean_and_variance(returned)[0], rows)
        return self.padded(self.by_position(main_tensor(returned), rows))

    def log_variances(self, returned: Any, rows: int) -> Tensor:
        """Those of a heteroscedastic module: (rows, k). Its outputs may share one variance."""
        mean, variance = _mean_and_variance(returned)
        mean = self.by_position(mean, rows)
        variance = self.by_position(variance, rows) if variance.numel() > 1 else variance.flatten()
        if (variance <= 0).any():
            raise LapexError(
                "With task='heteroscedastic', the module's second output must be a variance, and "
                "it isn't positive. If it is a logarithm, return its exponential."
            )
        return variance.log().expand_as(mean)
