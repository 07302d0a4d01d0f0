"""The start and end of every script: its log, its error message and a description of its job."""

import faulthandler
import gc
import logging
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from lapex import plugins
from lapex.pipeline import job_logs
from lapex.pipeline.compute import Compute
from lapex.pipeline.console_mode import is_brief
from lapex.support.errors import LapexError
from lapex.support.specs import Spec

if TYPE_CHECKING:
    from snakemake.iocontainers import Snakemake

log = logging.getLogger("lapex")

RECORDED_PARAMS = ("settings", "seeds", "code", "inputs_code", "libraries")
"""The params that decide whether a result is current. `Stage` has a method of each name."""
CLEAR_LINE = "\r\x1b[K"

SomeSpec = TypeVar("SomeSpec", bound=Spec, covariant=True)


@dataclass(frozen=True)
class Job(Generic[SomeSpec]):
    """A running job of a `Stage`, with all that it needs except its files."""

    spec: SomeSpec
    seeds: list[int]
    params: Mapping[str, object]
    """The `RECORDED_PARAMS`, for the header of each output."""
    checkpoint: Path
    scale: str
    threads: int
    uses_gpu: bool
    expected_seconds: float
    compute: Compute
    """These settings aren't among the params, so changing them reruns nothing."""


@contextmanager
def stage_job(snakemake: "Snakemake", spec_type: type[SomeSpec]) -> Iterator[Job[SomeSpec]]:
    """Like `job_log`, for a rule that takes its params and resources from a `Stage`."""
    with job_log(snakemake):
        yield Job(
            spec=spec_type.from_stored(snakemake.params.settings),
            seeds=snakemake.params.seeds,
            params={name: snakemake.params[name] for name in RECORDED_PARAMS},
            checkpoint=Path(snakemake.params.checkpoint),
            scale=snakemake.config["scale"],
            threads=snakemake.threads,
            uses_gpu=bool(snakemake.resources.gpu),
            expected_seconds=snakemake.resources.expected_s,
            compute=Compute.parse(snakemake.config["compute"]),
        )


def _console(path: Path) -> logging.Handler:
    name = str(path.with_suffix("")).partition("/logs/")[2]
    has_progress_bar = is_brief() and sys.stderr.isatty()
    prefix = f"{CLEAR_LINE}[{name}]" if has_progress_bar else f"[{name}]"
    console = logging.StreamHandler()
    console.setLevel(logging.WARNING if is_brief() else logging.INFO)
    console.setFormatter(logging.Formatter(f"{prefix} %(message)s"))
    return console


@contextmanager
def job_log(snakemake: "Snakemake") -> Iterator[None]:
    """Open the job's log and load the plug-ins. A failure becomes one line that names its cause."""
    gc.freeze()  # otherwise the collector goes through all of torch's objects again at the exit
    path = Path(snakemake.log[0])
    log.setLevel(logging.DEBUG)
    log.addHandler(_console(path))
    try:
        file = logging.FileHandler(path, encoding="utf-8")
        file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        log.addHandler(file)
        faulthandler.enable(path.open("a"))
        log.debug(job_logs.STARTED)
        job_logs.note_memory_as_it_grows(log)
        plugins.load(snakemake.config["plugins"])
        yield
        log.debug(job_logs.FINISHED)
    except KeyboardInterrupt:
        log.warning("%s The same command carries on.", job_logs.INTERRUPTED)
        sys.exit(130)
    except (Exception, SystemExit) as error:
        logging.raiseExceptions = False  # on a full disk the log can't be written either
        log.debug("The traceback:", exc_info=True)
        cause = error if isinstance(error, LapexError | OSError) else repr(error)
        log.error("%s %s (log: %s)", job_logs.FAILED, cause, path)
        sys.exit(1)
