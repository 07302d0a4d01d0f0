"""Checks the arguments that several functions of the API share."""

from numbers import Integral
from typing import Any

import torch

from lapex.errors import LapexError

Device = str | torch.device


def whole_number(value: Any, name: str, least: int | None = None) -> int:
    if not isinstance(value, Integral) or (least is not None and int(value) < least):
        bound = "" if least is None else f" of at least {least}"
        raise LapexError(f"{name} must be a whole number{bound}, and it is {value!r}.")
    return int(value)


def usable_device(device: Device) -> torch.device:
    """The curvature is factorised in float64, so the device must be the CPU or a CUDA device."""
    choices = ["cpu", *(f"cuda:{index}" for index in range(torch.cuda.device_count()))]
    choices += ["cuda"] * (len(choices) > 1)
    if str(device) not in choices:
        raise LapexError(
            f"lapex can't use the device '{device}'. Here it has {', '.join(choices)}."
        )
    return torch.device(device)
