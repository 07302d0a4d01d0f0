from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtri

from lapex.pipeline.inputs import runs_of
from lapex.records import Record
from lapex.report.layout import Column, Panel
from lapex.report.statistics import KEYS
from lapex.studies.exploration import scores
from lapex.support.registry import BASELINES

TITLE = "Task error against the return"
CAPTION = (
    "Spearman's correlation of each task's final task error with its final return, over single "
    "runs and over the explorers' means. A useful error has a negative correlation, also "
    "without the baselines, whose poor buffers are easy to tell from the others. The 95% "
    "intervals are Bonett and Wright's, and a star marks one that includes zero. Runs is the "
    "number of points."
)
READS = runs_of(["half_cheetah"], "exploration", "evaluation", "task_error")
SCORES = "task_error_against_return"
TASKS = ("running", "flipping")
FEWEST_POINTS = 4


def gather(runs: Sequence[Record]) -> pd.DataFrame:
    return scores.at_the_end(scores.gather(runs))


def correlation(points: pd.DataFrame) -> tuple[float, float, float]:
    """The rank correlation of two columns, and the ends of its interval."""
    value = points.corr("spearman").iloc[0, 1]
    error = np.sqrt((1 + value**2 / 2) / (len(points) - 3))
    centre = np.arctanh(np.clip(value, -1 + 1e-12, 1 - 1e-12))
    low, high = np.tanh(centre + ndtri([0.025, 0.975]) * error)
    return value, low, high


def _cells(scale: str, per_seed: pd.DataFrame) -> Iterator[tuple[object, ...]]:
    by_run = per_seed.pivot_table("value", ["method", "utility", "seed"], "metric")
    for task in TASKS:
        runs = by_run.reindex(columns=[f"task_error_{task}", task]).dropna()
        explorers = runs.groupby(["method", "utility"]).mean()
        with_a_model = runs[~runs.index.isin(BASELINES, level="method")]
        sets = {"over_runs": runs, "over_explorers": explorers, "over_model_runs": with_a_model}
        for name, points in sets.items():
            if len(points) >= FEWEST_POINTS:
                place = scale, "half_cheetah", name, "", f"correlation_{task}", None
                yield *place, *correlation(points), len(points)


def summarise(per_seed: pd.DataFrame) -> pd.DataFrame:
    cells = [cell for scale, part in per_seed.groupby("scale") for cell in _cells(scale, part)]
    return pd.DataFrame(cells, columns=[*KEYS, "value", "low", "high", "runs"])


def panels(results: pd.DataFrame) -> list[Panel]:
    columns = [Column(t.title(), f"correlation_{t}", digits=2, marks_ties=True) for t in TASKS]
    return [Panel("Correlation", "half_cheetah", columns)]
