"""Sets torch up for a job, and gives it a GPU if it asked for one."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import torch
from filelock import FileLock, Timeout

from lapex.support.errors import LapexError

SLOTS = Path(".snakemake/gpu_slots")


def use_cpu(threads: int) -> None:
    # The prior shrinks unused weights to denormal numbers, which are many times slower.
    torch.set_flush_denormal(True)
    torch.set_num_threads(threads)


def use_tf32(is_on: bool) -> None:
    torch.set_float32_matmul_precision("high" if is_on else "highest")


@contextmanager
def claim_slot(folder: Path = SLOTS) -> Iterator[int]:
    """The lowest number that no running job holds. A killed job's is free at once."""
    for slot in count():
        try:
            held = FileLock(folder / f"{slot}.lock").acquire(blocking=False)
        except Timeout:
            continue
        with held:
            yield slot
        return


@contextmanager
def claim_device(wants_gpu: bool, tf32: bool) -> Iterator[torch.device]:
    """Snakemake counts GPU jobs but doesn't place them, so slots are dealt round the devices."""
    if not wants_gpu:
        yield torch.device("cpu")
        return
    if not torch.cuda.is_available():
        raise LapexError(
            "This job was given a GPU, and torch can't use one here. Check the driver, or pass "
            "--resources gpu=0 to run on the CPU."
        )
    with claim_slot() as slot:
        device = torch.device("cuda", slot % torch.cuda.device_count())
        torch.cuda.set_device(device)
        use_tf32(tf32)
        yield device


def gpu_name(device: torch.device) -> str | None:
    return torch.cuda.get_device_name(device) if device.type == "cuda" else None
