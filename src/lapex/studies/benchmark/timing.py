"""Times functions side by side, and measures the memory of a fresh process."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
import psutil


class Measurement(NamedTuple):
    name: str
    value: float
    unit: str
    detail: str = ""


class Measured(NamedTuple):
    """What one benchmark returns."""

    measurements: list[Measurement]
    scores: Mapping[int, Mapping[str, float]] = MappingProxyType({})
    """For the claims, the scores of each round."""
    rates: Mapping[str, float] = MappingProxyType({})
    """For the estimate of cost, the fields of `Rates`."""


def seconds(function: Callable[[], Any]) -> float:
    started = time.perf_counter()
    function()
    torch = sys.modules.get("torch")  # importing it here would add to every measurement of memory
    if torch and torch.cuda.is_initialized():  # a GPU may still be working
        torch.cuda.synchronize()
    return time.perf_counter() - started


def rounds(repeats: int, *functions: Callable[[], Any]) -> np.ndarray:
    """Time the functions in turn, so that noise affects them alike.

    Returns the seconds as an array of shape (repeats, functions), without the warm-up round.
    """
    return np.array([[seconds(function) for function in functions] for _ in range(1 + repeats)])[1:]


def medians(repeats: int, *functions: Callable[[], Any]) -> list[float]:
    return np.median(rounds(repeats, *functions), axis=0).tolist()


def repeated(times: int, function: Callable[[], Any]) -> Callable[[], None]:
    def call() -> None:
        for _ in range(times):
            function()

    return call


def milliseconds(duration: float) -> str:
    return f"{1000 * duration:,.{0 if duration >= 0.1 else 1 if duration >= 0.01 else 2}f} ms"


def resident_gb() -> float:
    return psutil.Process().memory_info().rss / 1e9


def peak_gb() -> float:
    """The most memory that this process has held."""
    if sys.platform == "linux":  # getrusage would count the parent's peak too
        with open("/proc/self/status") as status:  # noqa: PTH123
            return next(int(line.split()[1]) for line in status if "VmHWM" in line) * 1024 / 1e9
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e9


def in_fresh_process(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a module's function in a new interpreter. Arguments and result are passed as JSON."""
    code = (
        f"import json, sys; from {function.__module__} import {function.__name__} as function; "
        "print(json.dumps(function(*json.load(sys.stdin))))"
    )
    command, text = [sys.executable, "-c", code], json.dumps(arguments)
    done = subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(done.stdout.splitlines()[-1])
