"""Runs a job's function with a log, and turns its failure into one line that names the cause."""

import logging
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lapex import plugins
from lapex.errors import LapexError

log = logging.getLogger("lapex")

Job = Any
"""Snakemake's `snakemake` object: input, output, params, wildcards, threads and resources."""


def run(function: Callable[[Job], None], job: Job) -> None:
    path = Path(job.log[0])
    name = str(path.with_suffix("")).partition("/logs/")[2]
    console = logging.StreamHandler()
    console.setLevel(logging.INFO)
    console.setFormatter(logging.Formatter(f"[{name}] %(message)s"))
    log.setLevel(logging.DEBUG)
    log.addHandler(console)
    try:
        file = logging.FileHandler(path, encoding="utf-8")
        file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        log.addHandler(file)
        log.debug("Started.")
        plugins.load(job.config["plugins"])
        function(job)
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
