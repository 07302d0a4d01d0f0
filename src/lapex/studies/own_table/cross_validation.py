"""Fits a network or a baseline on each split of a user's table, and predicts the test rows."""

import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

import numpy as np
import pandas as pd

from lapex import records
from lapex.datasets.splits import Split
from lapex.pipeline.job import Job, log
from lapex.pipeline.provenance import Provenance
from lapex.pipeline.seeds import for_each_seed
from lapex.records import Arrays, Record
from lapex.studies.own_table import splitting
from lapex.studies.own_table.specs import SplitsSpec
from lapex.support.errors import Diverged, LapexError
from lapex.user_data import stored_table
from lapex.user_data.user_table import UserTable


class Fitted(Protocol):
    earlier_seconds: float
    """The time of any part of the fit that another job did."""

    @property
    def diagnostics(self) -> dict[str, float]: ...

    def predict(self, x: pd.DataFrame) -> Arrays:
        """Arrays of shape (rows, targets). A classifier's probabilities are (rows, classes)."""


Fit = Callable[[UserTable, int], Fitted]
"""Fits a method, given the training rows and a seed."""


@contextmanager
def surviving_failure() -> Iterator[None]:
    """Turn any failure of a method into `Diverged`, which is recorded and ends no job."""
    try:
        yield
    except Exception as error:
        log.debug("The method failed:", exc_info=True)
        raise Diverged(str(error) if isinstance(error, LapexError) else repr(error)) from error


def read_splits(
    job: Job[SplitsSpec], tables: Sequence[str]
) -> tuple[UserTable, UserTable, list[Split]]:
    """Return the table to train on, the one to test on, and the job's splits.

    `tables` are the paths of the stored table and, after it, of any that `test=` named.
    """
    table, *others = map(stored_table.read, tables)
    tested = others[0] if others else table
    if job.spec.part == "final":
        return table, tested, [(np.arange(len(table.targets)), np.arange(0))]
    if gaps := job.spec.gaps:
        return table, tested, splitting.gap_splits(table, list(gaps))
    count = job.spec.splits or max(job.seeds) + 1
    return table, tested, splitting.main_splits(job.spec.splitting, table, tested, count)


def cross_validate(job: Job[SplitsSpec], fit: Fit, tables: Sequence[str], output: str) -> None:
    provenance = Provenance(job)
    table, tested, splits = read_splits(job, tables)
    targets, diagnostics = tested.targets, {}
    truth = (
        targets.iloc[:, 0].cat.codes.to_numpy()[:, None] if table.classes else targets.to_numpy()
    )

    def one_split(seed: int) -> Arrays:
        (train, test), started = splits[seed], time.perf_counter()
        # The scores will show a poor fit, so there is no need to warn of one.
        with surviving_failure(), warnings.catch_warnings(action="ignore"):
            fitted = fit(table.subset(train), seed)
            middle, prediction = time.perf_counter(), fitted.predict(tested.features.iloc[test])
        seconds = np.array(
            [fitted.earlier_seconds + middle - started, time.perf_counter() - middle]
        )
        diagnostics[seed] = fitted.diagnostics
        known = {"rows": targets.index.to_numpy()[test], "y_test": truth[test], "seconds": seconds}
        return known | prediction

    arrays, diverged = for_each_seed(job, one_split)
    header = provenance.header(
        diverged=diverged,
        diagnostics=diagnostics,
        targets=list(targets),
        logged=table.logged_targets,
        classes=table.classes,
        shape=table.features.shape,
        test_share=splitting.share_tested(job.spec.splitting, table),
    )
    records.write(output, Record("comparison", header, arrays))
