"""Counts the CUDA devices without importing torch."""

import ctypes


def visible_gpus() -> int:
    """As the driver sees them, so CUDA_VISIBLE_DEVICES applies."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return 0
    count = ctypes.c_int()
    failed = driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count))
    return 0 if failed else count.value
