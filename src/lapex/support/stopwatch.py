"""Timing that is hardly affected by other jobs on the machine."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median

import torch

REPEATS = 7


class Stopwatch:
    """Measures this process's CPU time, or wall time on a GPU. The total is checkpointed."""

    saved = ("seconds",)

    def __init__(self, device: torch.device | None = None) -> None:
        self.gpu = device if device and device.type == "cuda" else None
        self.counted, self.since = 0.0, float("nan")
        self.is_running = False

    def _now(self) -> float:
        if self.gpu is None:
            return time.process_time()
        torch.cuda.synchronize(self.gpu)
        return time.perf_counter()

    @property
    def seconds(self) -> float:
        return self.counted + (self._now() - self.since if self.is_running else 0)

    @seconds.setter
    def seconds(self, value: float) -> None:
        self.counted = value

    @contextmanager
    def running(self) -> Iterator[None]:
        self.since, self.is_running = self._now(), True
        try:
            yield
        finally:
            self.counted, self.is_running = self.seconds, False


def typical_seconds(work: Callable[[], object], device: torch.device | None = None) -> float:
    """Return the median duration of several calls of `work`."""
    watches = [Stopwatch(device) for _ in range(REPEATS)]
    for watch in watches:
        with watch.running():
            work()
    return median(watch.seconds for watch in watches)
