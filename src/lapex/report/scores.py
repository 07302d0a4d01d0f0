"""Gathers per-run files into one long table with a row for each seed's score."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from lapex import records
from lapex.records import Record
from lapex.support.errors import LapexError
from lapex.support.registry import TASK_PLANNER

COLUMNS = {
    **dict.fromkeys(["scale", "problem", "method", "utility"], "str"),
    "seed": "int64",
    "metric": "str",
    "step": "Int64",
    "value": "float64",
}


class Score(NamedTuple):
    seed: int
    metric: str
    value: float
    step: int | None = None
    problem: str | None = None
    """Set only if the run covers several problems."""
    method: str | None = None
    utility: str | None = None
    """These two are set only if the run covers several rows of a table."""


def read(path: records.PathLike) -> pd.DataFrame:
    missing = {"step": [""], "value": [""]}
    return pd.read_csv(path, dtype=COLUMNS, keep_default_na=False, na_values=missing)


def as_frame(rows: Sequence[tuple[object, ...]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS).drop_duplicates()


def gather(
    runs: Iterable[Record],
    scores_of: Callable[[Record], Iterable[Score]],
    spec_of: Callable[[Record], object] = lambda run: run.header["settings"],
) -> pd.DataFrame:
    """Collect the scores that `scores_of` reads from each run.

    Raises an error if runs that a table would average have different specs.
    """
    rows: list[tuple[object, ...]] = []
    first_runs: dict[tuple[str, ...], Record] = {}
    for run in runs:
        scale, method, utility = (run.header[key] for key in ("scale", "method", "utility"))
        averaged_with = {}
        for score in scores_of(run):
            problem = score.problem or run.header["problem"]
            row = scale, problem, score.method or method, score.utility or utility
            rows.append((*row, score.seed, score.metric, score.step, score.value))
            if score.metric != "diverged":
                first = first_runs.setdefault((*row, run.kind, score.metric), run)
                averaged_with[id(first)] = first
        for first in averaged_with.values():
            if first.header["settings"] != run.header["settings"] and spec_of(first) != spec_of(
                run
            ):
                raise LapexError(
                    f"The {scale} {run.kind} runs of {method} {utility} on {run.header['problem']} "
                    "have different settings, so they can't be averaged. Rerun the older ones, or "
                    "remove them."
                )
    return as_frame(rows)


def divergences(run: Record, problem: str | None = None) -> Iterator[Score]:
    """A score named `diverged` for each of the run's seeds that diverged."""
    for event in run.header["diverged"]:
        yield Score(event["seed"], "diverged", 1, event["step"], event.get("problem", problem))


def gather_from_headers(runs: Iterable[Record]) -> pd.DataFrame:
    """Gathers runs whose headers list their scores by seed and metric."""

    def scores_of(run: Record) -> Iterator[Score]:
        yield from divergences(run)
        for seed, values in run.header["scores"].items():
            yield from (Score(int(seed), metric, value) for metric, value in values.items())

    return gather(runs, scores_of)


def write(path: records.PathLike, scores: pd.DataFrame, seeds: Sequence[int]) -> None:
    """Write the scores as CSV. If `seeds` isn't empty, only those seeds are kept."""
    if seeds:
        scores = scores[scores.seed.isin(seeds) | (scores.method == TASK_PLANNER)]
    records.write_text(path, scores.to_csv(index=False))
