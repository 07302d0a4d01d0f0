"""What every per-run file records about how it was made."""

import hashlib
import json
import os
import platform
import subprocess
import time
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lapex.pipeline.job import Job
from lapex.records import Arrays, Header
from lapex.support.specs import RunSpec

PACKAGES = ("lapex", "torch", "laplace-torch", "gymnasium", "mujoco", "numpy", "snakemake")
CHECKOUT = Path(__file__).resolve().parents[3]


def digest(values: Any, arrays: Arrays | None = None) -> str:
    result = hashlib.sha256(json.dumps(values, sort_keys=True).encode())
    for name in sorted(arrays or {}):
        result.update((arrays or {})[name].tobytes())
    return result.hexdigest()[:16]


def _git(*arguments: str) -> str | None:
    if not (CHECKOUT / ".git").exists():
        return None
    command = ["git", "--no-optional-locks", "-C", str(CHECKOUT), *arguments]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None


def _cpu() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor() or platform.machine())


class Provenance:
    """Make one when a job starts, and take its header when the job ends."""

    def __init__(self, job: Job[RunSpec], gpu: str | None = None) -> None:
        self.started, self.processor_started = time.monotonic(), time.process_time()
        changes = _git("status", "--porcelain", "src", "workflow", "Snakefile", "pyproject.toml")
        self.fields = {
            "scale": job.scale,
            **job.spec.row(),
            **job.params,
            "commit": _git("rev-parse", "HEAD"),
            "modified": changes != "",
            "versions": {"python": platform.python_version()} | {p: version(p) for p in PACKAGES},
            "hardware": {
                "cpu": _cpu(),
                "cores": os.cpu_count(),
                "threads": job.threads,
                "gpu": gpu,
            },
        }

    def header(self, origin: str = "", earlier_seconds: float = 0, **more: object) -> Header:
        """`origin` is a digest of the data that the files of one run share."""
        seconds = earlier_seconds + time.monotonic() - self.started
        fields = self.fields | {"origin": origin, "seconds": round(seconds, 2)}
        if not earlier_seconds:  # a resumed job doesn't know the processor time of its first part
            fields["processor_seconds"] = round(time.process_time() - self.processor_started, 2)
        return fields | more
