"""Turns off what would keep a module's Jacobian on a GPU from being exact, or from existing."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import torch
from torch import nn

_ONE_AT_A_TIME = threading.RLock()
"""torch's switches belong to the whole process."""


def exact_on(device: torch.device, module: nn.Module) -> AbstractContextManager[None]:
    return exact_cuda(module) if device.type == "cuda" else nullcontext()


@contextmanager
def exact_cuda(module: nn.Module) -> Iterator[None]:
    """Use no TF32, and no cuDNN for a recurrent module.

    TF32 is the default for convolutions, and its rounding fails the checks of the Jacobian. cuDNN
    refuses a recurrent layer's backward pass in evaluation mode.
    """
    cudnn: Any = torch.backends.cudnn
    products = cudnn.conv, cudnn.rnn, torch.backends.cuda.matmul
    with _ONE_AT_A_TIME:
        precisions, was_enabled = [kind.fp32_precision for kind in products], cudnn.enabled
        try:
            for kind in products:
                kind.fp32_precision = "ieee"
            cudnn.enabled = was_enabled and not _is_recurrent(module)
            yield
        finally:
            cudnn.enabled = was_enabled
            for kind, precision in zip(products, precisions, strict=True):
                kind.fp32_precision = precision


def _is_recurrent(module: nn.Module) -> bool:
    """The names of the parameters show it for scripted layers too."""
    return any("weight_hh_l0" in name for name, _ in module.named_parameters())
