"""Means over seeds, with intervals."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from lapex.pipeline.runs import FEWEST_RUNS

KEYS = ["scale", "problem", "method", "utility", "metric", "step"]
MOST_RUNS, POWER = 1000, 0.8
PERCENTAGES: tuple[str, ...] = (
    "success",
    "coverage",
    "accuracy",
    "auroc",
    "arrived",
    "state_coverage",
    "chosen_",
)
PERCENTAGES += ("failed_",)
NEVER_NEGATIVE = (
    *("rmse", "ause", "crps", "width", "brier", "ece", "sce", "aleatoric", "epistemic"),
    *("flags", "steps_to_flag", "model_error", "task_error", "minutes", "deviation_"),
    *("running_ause", "flipping_ause", "average_ause"),
    *("fit_", "predict_", "hmc_", "ess", "r_hat", "squared_bias", "variance", "memory_"),
)
"""Both this and `PERCENTAGES` list prefixes of metric names."""


def _critical_value(runs: Any, comparisons: int) -> Any:
    return stdtrit(np.maximum(runs - 1, 1), 1 - 0.025 / comparisons)


def half_width(standard_error: Any, runs: Any, comparisons: int = 1, test_share: float = 0) -> Any:
    """Half the width of a 95% Student-t interval, which is valid even for three runs.

    With several `comparisons`, the intervals are widened so that they hold jointly (Bonferroni).
    Random splits of one table share rows, so their intervals are widened too (Nadeau and Bengio
    2003). `test_share` is the share of the rows in the test set of such a split.
    """
    inflation = (1 + runs * test_share / (1 - test_share)) ** 0.5
    return inflation * standard_error * _critical_value(runs, comparisons)


class Effect(NamedTuple):
    effect: float
    low: float
    high: float
    runs: int
    deviation: float
    """The standard deviation of one seed's difference."""


def paired_effect(differences: pd.Series, comparisons: int = 1, test_share: float = 0) -> Effect:
    """The mean of per-seed differences, with the interval that `half_width` gives."""
    mean, runs = differences.mean(), len(differences)
    width = half_width(differences.sem(), runs, comparisons, test_share)
    return Effect(mean, mean - width, mean + width, runs, differences.std())


def unpaired_effect(
    first: pd.DataFrame, second: pd.DataFrame | float, comparisons: int = 1
) -> Effect:
    """The mean of the first columns' means, minus that of the second's or minus a number.

    Each column holds independent runs, and may have gaps. The interval is Welch's, with
    Satterthwaite's degrees of freedom. `runs` is the length of the shortest column.
    """
    sides = [side for side in (first, second) if isinstance(side, pd.DataFrame)]
    subtracted = second.mean().mean(skipna=False) if isinstance(second, pd.DataFrame) else second
    effect = first.mean().mean(skipna=False) - subtracted
    counts = np.concatenate([side.count() for side in sides])
    variances = np.concatenate([side.var() / side.shape[1] ** 2 for side in sides])
    if counts.min() < 2:
        return Effect(effect, np.nan, np.nan, int(counts.min()), np.nan)
    squared_errors, width = variances / counts, 0.0
    if total := squared_errors.sum():
        freedom = total**2 / (squared_errors**2 / (counts - 1)).sum()
        width = half_width(total**0.5, freedom + 1, comparisons)
    return Effect(effect, effect - width, effect + width, int(counts.min()), variances.sum() ** 0.5)


def with_test_rows(effect: Effect, resampled: pd.Series, comparisons: int = 1) -> Effect:
    """Widen an interval over seeds that share their test rows, so that it counts the rows too.

    `resampled` has the effect for each bootstrap resample of the rows. At each end, the distance
    to the bootstrap's percentile and that to the seeds' limit add as independent errors do.
    """
    tail = 0.025 / comparisons
    below, above = resampled.quantile([tail, 1 - tail]) - resampled.mean()
    over_seeds = effect.high - effect.effect
    low, high = np.hypot(over_seeds, [below, above]) * [-1, 1] + effect.effect
    return effect._replace(low=low, high=high)


def could_be_a_run(value: float, runs: pd.Series) -> bool:
    """Whether a value is inside the 95% prediction interval for one more of these runs."""
    spread = runs.std() * (1 + 1 / runs.count()) ** 0.5
    return bool(abs(value - runs.mean()) <= half_width(spread, runs.count()))


def runs_to_settle(
    gap: float, deviation: float, comparisons: int, test_share: float = 0, row_error: float = 0
) -> float:
    """The number of runs needed to detect a true effect of size `gap` with 80% power.

    `deviation` is the standard deviation of one run. `row_error` is the standard error from the
    choice of test rows, which more runs don't lower. The result is infinite if more than
    `MOST_RUNS` are needed.
    """
    runs = np.arange(FEWEST_RUNS, MOST_RUNS + 1)
    needed = _critical_value(runs, comparisons) + stdtrit(runs - 1, POWER)
    variance = deviation**2 * (1 / runs + test_share / (1 - test_share)) + row_error**2
    enough = runs[needed * np.sqrt(variance) <= abs(gap)]
    return float(enough[0]) if len(enough) else np.inf


def summarise(scores: pd.DataFrame, test_share: float = 0) -> pd.DataFrame:
    """Turns per-seed scores into each cell's mean, 95% interval and number of runs.

    A cell with a single run has no interval. Intervals are clipped to the metric's range.
    `half_width` explains `test_share`.
    """
    measured = scores[~scores.metric.isin(["diverged", "intended_steps"])]
    grouped = measured.groupby(KEYS, dropna=False, sort=False)
    cells = grouped.value.agg(value="mean", error="sem", runs="count").reset_index()
    width = half_width(cells.pop("error"), cells.runs, test_share=test_share)
    cells["low"], cells["high"] = cells.value - width, cells.value + width
    bounded = cells.metric.str.startswith(PERCENTAGES)
    cells.loc[bounded, ["low", "high"]] = cells.loc[bounded, ["low", "high"]].clip(0, 100)
    cells["high"] = cells.high.mask((cells.metric == "acceptance") & (cells.high > 1), 1)
    is_classification = cells.problem.isin(cells.problem[cells.metric == "accuracy"])
    positive = cells.metric.str.startswith(NEVER_NEGATIVE)
    positive |= is_classification & cells.metric.str.startswith(
        "nll"
    )  # regression's can be negative
    cells["low"] = cells.low.mask(positive & (cells.low < 0), 0)
    return pd.concat([cells, *_worst_mixing(scores)], ignore_index=True)


def summarise_by_problem(scores: pd.DataFrame, test_shares: Mapping[str, float]) -> pd.DataFrame:
    """`summarise`, where only the problems in `test_shares` have splits that share rows."""
    shares = scores.problem.map(test_shares).fillna(0)
    parts = [summarise(part, share) for share, part in scores.groupby(shares)]
    return pd.concat(parts or [summarise(scores)], ignore_index=True)


def _worst_mixing(scores: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """The worst R-hat and ESS over the seeds, since one seed that hasn't mixed spoils a mean."""
    for metric, worst in (("r_hat", "max"), ("ess", "min")):
        if len(rows := scores[scores.metric == metric]):
            cells = rows.groupby(KEYS, dropna=False).value.agg(value=worst, runs="count")
            yield cells.reset_index().assign(metric=f"{metric}_worst")
