"""Lets a long job carry on after any interruption, to the same result.

The checkpoint is a side file that Snakemake doesn't know about, since it deletes the outputs of a
job that fails. When the work ends, the checkpoint is replaced by the results. They outlast a
Snakemake that was killed while its jobs lived on, and go when a later one ends in good order.
"""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

import torch
from filelock import FileLock, Timeout

from lapex import records
from lapex.pipeline.progress import Progress
from lapex.records import Record
from lapex.support import state
from lapex.support.errors import Diverged, LapexError
from lapex.support.loops import Loops

log = logging.getLogger(__name__)


class Work(Protocol):
    def run(self, loops: Loops) -> None: ...


class Checkpoint:
    def __init__(self, stem: Path, fingerprint: str) -> None:
        """`fingerprint` is a digest of the settings, code and inputs."""
        self.stem, self.fingerprint = stem, fingerprint
        self.running, self.finished = Path(f"{stem}.running.npz"), Path(f"{stem}.finished.npz")
        self.earlier_seconds = 0.0
        """What the job had spent before it was resumed."""

    @contextmanager
    def locked(self) -> Iterator[None]:
        lock = FileLock(f"{self.stem}.lock")
        try:
            held = lock.acquire(blocking=False)
        except Timeout:
            log.warning("An earlier process is still running this job. Waiting to take over.")
            held = lock.acquire()
        with held:
            yield

    def _read(self, path: Path) -> Record | None:
        if not path.exists():
            return None
        try:
            record = records.read(path, "checkpoint")
            if record.header["fingerprint"] == self.fingerprint:
                return record
            fault = f"{path} is from other settings, code, inputs or hardware."
        except LapexError as error:
            fault = str(error)
        aside = path.replace(path.with_suffix(".rejected"))
        log.warning("%s It isn't used, and is kept as %s.", fault, aside.name)
        return None

    def _write(self, path: Path, header: records.Header, arrays: records.Arrays) -> None:
        record = Record("checkpoint", header | {"fingerprint": self.fingerprint}, arrays)
        records.write(path, record, compress=False)

    def results(self) -> list[Record] | None:
        """What an earlier process passed to `finish`, if one did."""
        record = self._read(self.finished)
        if record is None:
            return None
        log.info("An earlier process finished this job. Using its results.")
        return [
            Record(kind, header, record.group(index))
            for index, (kind, header) in enumerate(record.header["results"])
        ]

    def finish(self, results: list[Record]) -> None:
        listing = [(record.kind, record.header) for record in results]
        arrays: records.Arrays = {}
        for index, record in enumerate(results):
            arrays |= records.grouped(index, record.arrays)
        self._write(self.finished, {"results": listing}, arrays)
        self.running.unlink(missing_ok=True)

    def run(
        self, work: Work, device: torch.device, every_seconds: float, expected_seconds: float
    ) -> str | None:
        """Run the work from wherever it last stopped. If it diverges, return the reason."""
        loops = Loops()
        if record := self._read(self.running):
            state.restore(work, record.arrays, device)
            loops.positions = record.header["positions"]
            self.earlier_seconds = record.header["seconds"]
            log.info("Resuming from a checkpoint, at %s.", loops.positions)
            del record
        progress, saved_at = Progress(expected_seconds, self.earlier_seconds), time.monotonic()

        def between() -> None:
            nonlocal saved_at
            progress.report(loops)
            if (now := time.monotonic()) - saved_at >= every_seconds:
                header = {"positions": loops.positions, "seconds": now - progress.started}
                self._write(self.running, header, state.capture(work))
                saved_at = time.monotonic()

        loops.between = between
        try:
            work.run(loops)
        except Diverged as error:
            log.warning("%s The seed is recorded as diverged.", error)
            return str(error)
        return None
