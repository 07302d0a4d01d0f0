"""Refuses a computation that needs more memory than this process may still take."""

import sys
from collections.abc import Iterator
from pathlib import Path

import psutil
import torch

from lapex.support.errors import LapexError

MEMBERSHIP, GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def require_memory(needed: int, device: torch.device, subject: str, remedy: str) -> None:
    """Raise an error if `needed` bytes aren't free."""
    if needed > (free := free_bytes(device)):
        raise LapexError(
            f"{subject} needs {needed / 1e9:,.1f} GB, and {free / 1e9:,.1f} GB is free. {remedy}"
        )


def free_bytes(device: torch.device) -> int:
    if device.type == "cuda":
        cached = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
        return torch.cuda.mem_get_info(device)[0] + cached
    room = [psutil.virtual_memory().available]
    if sys.platform == "linux":
        process = psutil.Process()
        used = process.memory_info()
        for kind, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                room.append(limit - taken)
        room += [limit - (used.rss - used.shared) for limit in _group_limits()]
    return max(0, min(room))


def _group_limits() -> Iterator[int]:
    """The limits of the process's control group and its parents, as Docker and Slurm set them."""
    for line in MEMBERSHIP.read_text().splitlines() if MEMBERSHIP.exists() else ():
        _, controller, group = line.split(":", 2)
        name = "memory.limit_in_bytes" if controller else "memory.max"  # version 1 or 2
        for folder in (inner := Path(group.lstrip("/")), *inner.parents):
            path = GROUPS / controller / folder / name
            if path.exists() and (text := path.read_text().strip()).isdigit():
                yield int(text)
