"""What the NVIDIA driver says of the GPUs. It doesn't import torch, which takes seconds."""

import ctypes
import os
import subprocess
from functools import cache
from typing import NamedTuple

LIBRARY = "libcuda.so.1"


class ListedGPU(NamedTuple):
    name: str
    driver: str


def _library() -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL(LIBRARY)
    except OSError:
        return None


def visible_gpus() -> int:
    """As the driver sees them, so CUDA_VISIBLE_DEVICES applies."""
    driver, count = _library(), ctypes.c_int()
    failed = not driver or driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count))
    return 0 if failed else count.value


def first_card_name() -> str | None:
    """The name of cuda:0, as torch gives it. If CUDA can't start, nvidia-smi's first card."""
    driver, name = _library(), ctypes.create_string_buffer(256)
    if driver and visible_gpus() and not driver.cuDeviceGetName(name, len(name), 0):
        return name.value.decode()
    return next((gpu.name for gpu in listed_gpus()), None)


def driver_cuda_version() -> str | None:
    """The latest version of CUDA that the driver supports, such as 12.4."""
    driver, number = _library(), ctypes.c_int()
    if not driver or driver.cuDriverGetVersion(ctypes.byref(number)):
        return None
    return f"{number.value // 1000}.{number.value % 1000 // 10}"


@cache
def listed_gpus() -> list[ListedGPU]:
    """The cards that nvidia-smi sees, whether or not CUDA can use them."""
    command = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    try:
        done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=30)
    except (OSError, subprocess.SubprocessError):
        return []
    return [ListedGPU(*line.rsplit(", ", 1)) for line in done.stdout.splitlines() if ", " in line]


def unusable_gpu_notice() -> str:
    """For a machine on which CUDA finds no device: why not, if nvidia-smi sees a card."""
    if not listed_gpus():
        return ""
    card, driver = listed_gpus()[0], _library()
    if (chosen := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        cause = f"CUDA_VISIBLE_DEVICES is '{chosen}'. Unset it to use the card."
    elif not driver:
        cause = f"{LIBRARY} isn't on the library path. In a container, pass the GPU through."
    else:
        cause = f"CUDA fails to start, with error {driver.cuInit(0)}. Update the driver and reboot."
    return f"nvidia-smi sees {card.name} (driver {card.driver}), and torch can't use it: {cause}"
