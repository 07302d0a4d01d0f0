"""The start and end of every script: its log, its error message and a description of its job."""

import json
import logging
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lapex import plugins
from lapex.errors import LapexError
from lapex.pipeline.console_mode import is_brief
from lapex.settings.compute import Compute

if TYPE_CHECKING:
    from snakemake.iocontainers import Snakemake

log = logging.getLogger("lapex")


@dataclass(frozen=True)
class Job:
    """A running job of a `Stage`, with all that it needs except its files."""

    settings: dict[str, Any]
    seeds: list[int]
    params: dict[str, Any]
    """What the header of each output records: the settings, the seeds and the code digests."""
    checkpoint: Path
    scale: str
    threads: int
    uses_gpu: bool
    expected_seconds: float
    compute: Compute
    """These settings aren't among the params, so changing them reruns nothing."""


def recorded_params(params: Mapping[str, Any]) -> dict[str, Any]:
    """A rule's params in the form that a header stores them."""
    return json.loads(json.dumps({k: v for k, v in params.items() if k != "checkpoint"}))


@contextmanager
def stage_job(snakemake: "Snakemake") -> Iterator[Job]:
    """Like `job_log`, for a rule that takes its params and resources from a `Stage`."""
    with job_log(snakemake):
        yield Job(
            settings=snakemake.params.settings,
            seeds=snakemake.params.seeds,
            params=recorded_params(snakemake.params),
            checkpoint=Path(snakemake.params.checkpoint),
            scale=snakemake.config["scale"],
            threads=snakemake.threads,
            uses_gpu=bool(snakemake.resources.gpu),
            expected_seconds=snakemake.resources.expected_s,
            compute=Compute.parse(snakemake.config["compute"]),
        )


@contextmanager
def job_log(snakemake: "Snakemake") -> Iterator[None]:
    """Open the job's log and load the plug-ins. A failure becomes one line that names its cause."""
    path = Path(snakemake.log[0])
    name = str(path.with_suffix("")).partition("/logs/")[2]
    console = logging.StreamHandler()
    console.setLevel(logging.WARNING if is_brief() else logging.INFO)
    over_the_bar = "\r\x1b[K" * (is_brief() and sys.stderr.isatty())
    console.setFormatter(logging.Formatter(f"{over_the_bar}[{name}] %(message)s"))
    log.setLevel(logging.DEBUG)
    log.addHandler(console)
    try:
        file = logging.FileHandler(path, encoding="utf-8")
        file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        log.addHandler(file)
        log.debug("Started.")
        plugins.load(snakemake.config["plugins"])
        yield
        log.debug("Finished.")
    except KeyboardInterrupt:
        log.warning("Interrupted. The same command carries on.")
        sys.exit(130)
    except Exception as error:
        logging.raiseExceptions = False  # on a full disk the log can't be written either
        log.debug("The traceback:", exc_info=True)
        cause = error if isinstance(error, LapexError | OSError) else repr(error)
        log.error("Failed: %s (log: %s)", cause, path)
        sys.exit(1)
