"""Removes the locks that a killed call left, so that the same command resumes it.

Snakemake's locks are plain files, which outlive a kill or a power cut. So every call also holds a
file lock of its own. The operating system releases that one however the call ends.
"""

from contextlib import ExitStack
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

CALLS = Path(".snakemake/calls")
SNAKEMAKE_LOCKS = Path(".snakemake/locks")

_held_until_exit = ExitStack()


def _forget_ended_calls() -> None:
    for call in CALLS.glob("*.lock"):
        try:
            FileLock(call).acquire(blocking=False).lock.release()
        except Timeout:
            continue
        call.unlink(missing_ok=True)


def register_call(*, remove_stale_locks: bool) -> None:
    """Mark this call as running. Snakemake's locks are stale only if no other call is running."""
    with FileLock(CALLS / "registering"):
        _forget_ended_calls()
        if remove_stale_locks and not any(CALLS.glob("*.lock")):
            for lock in SNAKEMAKE_LOCKS.glob("*.lock"):
                lock.unlink()
        _held_until_exit.enter_context(FileLock(CALLS / f"{uuid4()}.lock"))
