"""Turns objects into named arrays and back, for checkpoints and saved models.

A class lists the attributes that make up its state in `saved`. Each may be a tensor, a list of
tensors, an array, a random generator, a JSON value, or another object with `saved`. A class with
derived attributes rebuilds them in `restored()`.
"""

import json
from typing import Any

import numpy as np
import torch
from torch import Tensor

Arrays = dict[str, np.ndarray]


def capture(owner: Any, prefix: str = "") -> Arrays:
    """Return the state of `owner`. The arrays may share its memory, so write them at once."""
    arrays: Arrays = {}
    for name in owner.saved:
        key, value = prefix + name, getattr(owner, name)
        if hasattr(value, "saved"):
            arrays |= capture(value, f"{key}.")
        elif isinstance(value, list):
            arrays |= {f"{key}.{i}": tensor.cpu().numpy() for i, tensor in enumerate(value)}
        elif isinstance(value, Tensor):
            arrays[key] = value.cpu().numpy()
        elif isinstance(value, torch.Generator):
            arrays[key] = value.get_state().numpy()
        elif isinstance(value, np.ndarray):
            arrays[key] = value
        elif isinstance(value, np.random.Generator):
            arrays[key] = np.array(json.dumps(value.bit_generator.state))
        else:
            arrays[key] = np.array(json.dumps(value))
    return arrays


def restore(owner: Any, arrays: Arrays, device: torch.device, prefix: str = "") -> None:
    """Put captured state into an object that was built with the same settings."""
    for name in owner.saved:
        key, value = prefix + name, getattr(owner, name)
        if hasattr(value, "saved"):
            restore(value, arrays, device, f"{key}.")
        elif isinstance(value, list):
            count = sum(other.startswith(f"{key}.") for other in arrays)
            value[:] = [torch.tensor(arrays[f"{key}.{i}"], device=device) for i in range(count)]
        elif isinstance(value, Tensor):
            stored = torch.from_numpy(arrays[key])
            if (stored.shape, stored.dtype) == (value.shape, value.dtype):
                value.copy_(stored)  # in place, because other tensors may be views of it
            else:
                setattr(owner, name, stored.to(device, copy=True))
        elif isinstance(value, torch.Generator):
            value.set_state(torch.tensor(arrays[key]))
        elif isinstance(value, np.ndarray):
            setattr(owner, name, arrays[key].copy())
        elif isinstance(value, np.random.Generator):
            value.bit_generator.state = json.loads(arrays[key].item())
        else:
            setattr(owner, name, json.loads(arrays[key].item()))
    if hasattr(owner, "restored"):
        owner.restored()
