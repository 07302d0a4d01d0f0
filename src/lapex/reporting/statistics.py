"""Means over seeds, with intervals."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

KEYS = ["scale", "problem", "method", "utility", "metric", "step"]
FEWEST_RUNS = 3
"""For a verdict."""
MOST_RUNS, POWER = 1000, 0.8
PERCENTAGES = ("success", "coverage", "accuracy", "auroc", "arrived", "state_coverage")
NEVER_NEGATIVE: tuple[str, ...] = (
    "rmse",
    "ause",
    "crps",
    "flags",
    "model_error",
    "task_error",
    "steps_to_flag",
    "fit_",
    "predict_",
)
NEVER_NEGATIVE += ("brier", "ece", "sce", "aleatoric", "epistemic", "hmc_", "ess", "r_hat")
NEVER_NEGATIVE += ("squared_bias", "variance", "running_ause", "flipping_ause", "average_ause")


def half_width(standard_error: Any, runs: Any, level: float = 0.95) -> Any:
    """Of a Student-t interval, which unlike the percentile bootstrap holds its level at 3 runs."""
    return standard_error * stdtrit(np.maximum(runs - 1, 1), (1 + level) / 2)


def runs_to_settle(gap: float, deviation: float, level: float) -> float:
    """The fewest runs whose interval would exclude zero four times in five, if `gap` is true.

    `deviation` is that of one run. It is infinite if more than `MOST_RUNS` are needed.
    """
    runs = np.arange(FEWEST_RUNS, MOST_RUNS + 1)
    needed = stdtrit(runs - 1, (1 + level) / 2) + stdtrit(runs - 1, POWER)
    enough = runs[needed * deviation <= abs(gap) * np.sqrt(runs)]
    return float(enough[0]) if len(enough) else np.inf


def summarise(scores: pd.DataFrame, inflation: float = 1.0) -> pd.DataFrame:
    """Per-seed scores → each cell's mean, 95% Student-t interval, and number of runs.

    One run has no interval. Intervals are cut to a metric's range. `inflation` multiplies the
    standard error, for runs that aren't independent.
    """
    grouped = scores[~scores.metric.isin(["diverged", "planned"])].groupby(
        KEYS, dropna=False, sort=False
    )
    cells = grouped.value.agg(value="mean", error="sem", runs="count").reset_index()
    width = half_width(inflation * cells.pop("error"), cells.runs)
    cells["low"], cells["high"] = cells.value - width, cells.value + width
    bounded = cells.metric.str.startswith(PERCENTAGES)
    cells.loc[bounded, ["low", "high"]] = cells.loc[bounded, ["low", "high"]].clip(0, 100)
    cells["high"] = cells.high.mask((cells.metric == "acceptance") & (cells.high > 1), 1)
    of_classes = cells.problem.isin(cells.problem[cells.metric == "accuracy"])
    positive = cells.metric.str.startswith(NEVER_NEGATIVE)
    positive |= of_classes & cells.metric.str.startswith("nll")  # a density's can be negative
    cells["low"] = cells.low.mask(positive & (cells.low < 0), 0)
    return pd.concat([cells, *_worst_mixing(scores)], ignore_index=True)


def _worst_mixing(scores: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """One seed whose chains haven't mixed spoils a mean, so the verdict is on the worst."""
    for metric, worst in (("r_hat", "max"), ("ess", "min")):
        if len(own := scores[scores.metric == metric]):
            cells = own.groupby(KEYS, dropna=False).value.agg(value=worst, runs="count")
            yield cells.reset_index().assign(metric=f"{metric}_worst")


def with_best_and_final(scores: pd.DataFrame) -> pd.DataFrame:
    """Summarise, and add each mean curve's last point, and for the thesis's metrics its highest."""
    cells, study = summarise(scores), ["scale", "problem"]
    curves = cells[cells.step.notna()].sort_values("step")
    rising = curves[~curves.metric.str.startswith(("task_error", "state_coverage"))]
    best = cells.loc[rising.groupby(KEYS[:-1], sort=False).value.idxmax()]
    final = curves.merge(scores.groupby(study, as_index=False).step.max())
    ends = [
        part.assign(metric=part.metric + end, step=pd.NA)
        for end, part in (("_best", best), ("_final", final))
    ]
    return pd.concat([cells, *ends], ignore_index=True).astype({"step": "Int64"})
