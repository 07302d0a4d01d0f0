"""Judges each claim from per-seed scores.

A contrast's effect is a difference of means, with a 95% interval. That is Student's over paired
seeds if they share their data, and otherwise Welch's over all the seeds of both sides. The
threshold is zero minus the claim's margin.

A claim is supported if all its intervals lie above the threshold. That needs no correction for
their number, since each of them must pass (an intersection-union test). A claim is contradicted if
any interval lies below. Each contrast is then another chance to fail, so these intervals are
widened to hold jointly (Bonferroni). For a claim about "some" method, it is the other way round.

Small networks can't contradict a claim about large ones, so there the verdict is `not reproduced`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from lapex.report.claim import Claim, Contrast, Side
from lapex.report.statistics import (
    FEWEST_RUNS,
    Effect,
    paired_effect,
    runs_to_settle,
    unpaired_effect,
    with_test_rows,
)
from lapex.support.setting_types import split_explorer

COLUMNS = ["claim", "section", "verdict", "effect", "low", "high", "runs", "scale"]
COLUMNS += ["lead_ruled_out", "runs_to_settle", "comparison", "corrected_for"]


class Measured(NamedTuple):
    """A contrast's effect, with an interval that holds jointly for `comparisons` contrasts."""

    contrast: Contrast
    effect: Effect
    comparisons: int
    row_error: float
    """The standard error that comes from the choice of test rows, if all seeds share them."""


def _rows(scores: pd.DataFrame, side: Side, explorer: str) -> pd.DataFrame:
    method, utility = split_explorer(explorer)
    matches = (scores.method == method) & (scores.utility == utility)
    return scores[matches & (scores.problem == side.problem)]


def _final_scores(scores: pd.DataFrame, side: Side) -> pd.DataFrame:
    """The scores at the last checkpoint, with a row for each seed and a column per explorer."""
    last = scores.step[(scores.problem == side.problem) & (scores.metric != "diverged")].max()
    columns = []
    for explorer in side.explorers:
        rows = _rows(scores, side, explorer)
        rows = rows[(rows.metric == side.metric) & (rows.step.isna() | (rows.step == last))]
        columns.append(rows.set_index("seed").value)
    return pd.concat(columns, axis=1)


def _by_seed(scores: pd.DataFrame, side: Side | float) -> pd.Series | float:
    """Each seed's mean over the explorers, or NaN if any of them lacks that seed."""
    if not isinstance(side, Side):
        return side
    return _final_scores(scores, side).mean(axis=1, skipna=False)


def _differences(scores: pd.DataFrame, contrast: Contrast) -> pd.Series:
    larger, smaller = (_by_seed(scores, side) for side in contrast)
    return pd.Series(larger - smaller).dropna()


def _measure_unpaired(
    contrast: Contrast, scores: pd.DataFrame, comparisons: Sequence[int]
) -> list[Measured]:
    """The contrast's effect, once for each number of comparisons."""
    larger, smaller = (
        _final_scores(scores, side) if isinstance(side, Side) else side for side in contrast
    )
    return [
        Measured(contrast, unpaired_effect(larger, smaller, count), count, 0.0)
        for count in comparisons
    ]


def _measure_paired(
    contrast: Contrast, scores: pd.DataFrame, resamples: pd.DataFrame, comparisons: Sequence[int]
) -> list[Measured]:
    """The contrast's effect, once for each number of comparisons."""
    by_seed = _differences(scores, contrast)
    by_resample = _differences(resamples, contrast) if len(resamples) else pd.Series()
    found = []
    for count in comparisons:
        effect, row_error = paired_effect(by_seed, count, contrast.sides[0].test_share), 0.0
        if len(by_resample):
            effect, row_error = with_test_rows(effect, by_resample, count), by_resample.std()
        found.append(Measured(contrast, effect, count, row_error))
    return found


def _any_diverged(scores: pd.DataFrame, claim: Claim) -> bool:
    rows = (_rows(scores, side, explorer) for side in claim.sides for explorer in side.explorers)
    return any((part.metric == "diverged").any() for part in rows)


def _shown(claim: Claim, verdict: str, measured: Measured) -> dict[str, object]:
    details = {
        "comparison": claim.name_of(measured.contrast),
        "corrected_for": measured.comparisons,
    }
    return {"verdict": verdict} | measured.effect._asdict() | details


def judge(
    claim: Claim, scores: pd.DataFrame, resamples: pd.DataFrame | None = None
) -> dict[str, object]:
    """The verdict at one scale, with the contrast that decides it.

    `resamples` is for problems whose seeds share their test rows. It has the columns of `scores`,
    but each `seed` numbers one resample of those rows, and `value` is the mean over the real seeds.
    """
    resamples = scores[:0] if resamples is None else resamples
    corrections = claim.comparisons_to_support, claim.comparisons_to_refute
    if claim.is_paired:
        pairs = [_measure_paired(c, scores, resamples, corrections) for c in claim.contrasts]
    else:
        pairs = [_measure_unpaired(c, scores, corrections) for c in claim.contrasts]
    to_support, to_contradict = [first for first, _ in pairs], [second for _, second in pairs]
    runs = min(measured.effect.runs for measured in to_support)
    if _any_diverged(scores, claim):  # the remaining seeds would bias the result
        return {"verdict": "inconclusive", "runs": runs}
    if not runs:
        return {"verdict": "not run", "runs": 0}
    deciding = max if claim.one_is_enough else min
    by_upper_end = deciding(to_contradict, key=lambda m: m.effect.high)
    by_lower_end = deciding(to_support, key=lambda m: np.fmin(m.effect.low, m.effect.effect))
    if runs < FEWEST_RUNS:
        return _shown(claim, "inconclusive", by_lower_end)
    if by_upper_end.effect.high < -claim.margin:
        is_full_size = claim.has_original_size(scores.scale.iloc[0])
        return _shown(claim, "contradicted" if is_full_size else "not reproduced", by_upper_end)
    if by_lower_end.effect.low > -claim.margin:
        return _shown(claim, "supported", by_lower_end)

    # Show the contrast that stands between the claim and the verdict to which its means point.
    if deciding(measured.effect.effect for measured in to_support) > -claim.margin:
        leaning = [m for m in to_support if m.effect.effect > -claim.margin]
        undecided = deciding(leaning, key=lambda m: m.effect.low)
    else:
        leaning = [m for m in to_contradict if m.effect.effect <= -claim.margin]
        undecided = deciding(leaning, key=lambda m: m.effect.high)
    return _shown(claim, "inconclusive", undecided) | {
        "lead_ruled_out": by_upper_end.effect.high,
        "runs_to_settle": _runs_to_settle(claim, leaning),
    }


def _runs_to_settle(claim: Claim, leaning: list[Measured]) -> float:
    """How many seeds would probably give a verdict, if the estimated effects are the true ones.

    `leaning` has the contrasts whose means point to that verdict.
    """
    needed = [
        runs_to_settle(
            effect.effect + claim.margin,
            effect.deviation,
            comparisons,
            contrast.sides[0].test_share,
            row_error,
        )
        for contrast, effect, comparisons, row_error in leaning
    ]
    is_in_favour = leaning[0].effect.effect > -claim.margin
    return min(needed) if is_in_favour == claim.one_is_enough else max(needed)


def verdicts(
    claims: Sequence[Claim], scores: pd.DataFrame, resamples: pd.DataFrame | None = None
) -> pd.DataFrame:
    """One row for each claim and each scale at which it was run. Smoke runs are ignored."""
    resamples = scores[:0] if resamples is None else resamples
    rows = []
    for claim in claims:
        problems, metrics = ({getattr(s, k) for s in claim.sides} for k in ("problem", "metric"))
        needed = resamples[resamples.problem.isin(problems) & resamples.metric.isin(metrics)]
        judged = [
            judge(claim, part, needed[needed.scale == scale]) | {"scale": scale}
            for scale, part in scores[scores.scale != "smoke"].groupby("scale")
        ]
        judged = [row for row in judged if row["verdict"] != "not run"]
        for row in judged or [{"verdict": "not run", "runs": 0, "scale": ""}]:
            rows.append({"claim": claim.name, "section": claim.section} | row)
    return pd.DataFrame(rows, columns=COLUMNS)
