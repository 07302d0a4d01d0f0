"""Reads the learning curves from the runs, and compares the strategies seed by seed."""

from collections.abc import Iterator, Sequence
from typing import get_args

import numpy as np
import pandas as pd

from lapex.records import Record
from lapex.report import scores as per_seed
from lapex.report import statistics
from lapex.report.scores import Score
from lapex.studies.active_learning.settings import TABLE_ROWS, TEST_SHARE, Problem, Schedule

PROBLEMS: tuple[str, ...] = get_args(Problem)
ALL_PROBLEMS = "all_problems"
COMPARED = {"random_picks": ["top_variances", "select"], "top_variances": ["select"]}
"""Each baseline, with the strategies from which it is subtracted."""


def _points(run: Record) -> Iterator[Score]:
    settings = run.header["settings"]
    labelled = Schedule.parse(settings["schedule"]).labelled
    for seed in run.header["seeds"]:
        if arrays := run.group(seed):
            for problem, curve in zip(settings["problems"], np.log(arrays["rmse"]), strict=True):
                for rows, value in zip(labelled, curve, strict=True):
                    yield Score(seed, "log_rmse", value, rows, problem)


def curves(runs: Sequence[Record]) -> pd.DataFrame:
    """The log RMSE of each fit. Its `step` is the number of labelled rows."""
    return per_seed.gather(runs, _points)


def _means(run: Record) -> Iterator[Score]:
    """The first fit is left out of the mean, because it precedes every choice."""
    yield from per_seed.divergences(run)
    for seed in run.header["seeds"]:
        if arrays := run.group(seed):
            means = np.log(arrays["rmse"][:, 1:]).mean(1)
            for problem, mean in zip(run.header["settings"]["problems"], means, strict=True):
                yield Score(seed, "mean_log_rmse", mean, problem=problem)


def gather(runs: Sequence[Record]) -> pd.DataFrame:
    """Each curve's mean log RMSE, and its difference from the baselines with the same seed."""
    scores = per_seed.gather(runs, _means)
    means, parts = scores[scores.metric == "mean_log_rmse"], [scores]
    pair = ["scale", "problem", "method", "seed"]
    for baseline, strategies in COMPARED.items():
        subtracted = means[means.utility == baseline][[*pair, "value"]]
        both = means[means.utility.isin(strategies)].merge(subtracted, on=pair, suffixes=("", "_b"))
        parts.append(both.assign(metric=f"minus_{baseline}", value=both.value - both.value_b))
    return pd.concat(parts, ignore_index=True)[list(per_seed.COLUMNS)]


def by_problem(scores: pd.DataFrame) -> pd.DataFrame:
    """Means over seeds. The splits of a table share rows, so its intervals are widened."""
    is_table = scores.problem.isin(TABLE_ROWS)
    tables = statistics.summarise(scores[is_table], TEST_SHARE)
    return pd.concat([tables, statistics.summarise(scores[~is_table])], ignore_index=True)


def summarise(scores: pd.DataFrame) -> pd.DataFrame:
    """Each problem's cells, and their mean, whose interval takes the problems as independent."""
    cells = by_problem(scores)
    keys = [key for key in statistics.KEYS if key != "problem"]
    grouped = cells.assign(square=(cells.high - cells.value) ** 2).groupby(keys, dropna=False)
    overall = grouped.agg(value=("value", "mean"), runs=("runs", "min"))
    width = grouped.square.sum(min_count=1) ** 0.5 / grouped.size()
    overall = overall.assign(low=overall.value - width, high=overall.value + width)
    return pd.concat([cells, overall.reset_index().assign(problem=ALL_PROBLEMS)], ignore_index=True)
