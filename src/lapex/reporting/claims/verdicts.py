"""Judges each claim from per-seed scores.

A contrast's effect is the mean of its paired differences, with a Student-t interval. The intervals
of one claim hold together at 95% (Bonferroni). A claim is supported if they all lie above minus
its margin, and contradicted if any lies below.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lapex.reporting.claims.catalogue import CLAIMS, Claim, Contrast, Side
from lapex.reporting.statistics import FEWEST_RUNS, half_width
from lapex.settings.names import split_explorer

COLUMNS = ["claim", "section", "verdict", "effect", "low", "high", "runs", "scale"]


class Effect(NamedTuple):
    effect: float
    low: float
    high: float
    runs: int


def _rows(scores: pd.DataFrame, side: Side, explorer: str) -> pd.DataFrame:
    method, utility = split_explorer(explorer)
    is_it = (scores.method == method) & (scores.utility == utility)
    return scores[is_it & (scores.problem == side.problem)]


def _by_seed(scores: pd.DataFrame, side: Side | float) -> pd.Series | float:
    """NaN for a seed that any of the explorers lacks at the last checkpoint."""
    if not isinstance(side, Side):
        return side
    last = scores.step[(scores.problem == side.problem) & (scores.metric != "diverged")].max()
    columns = []
    for explorer in side.explorers:
        rows = _rows(scores, side, explorer)
        rows = rows[(rows.metric == side.metric) & (rows.step.isna() | (rows.step == last))]
        columns.append(rows.set_index("seed").value)
    return pd.concat(columns, axis=1).mean(axis=1, skipna=False)


def _effect(scores: pd.DataFrame, contrast: Contrast, level: float) -> Effect:
    gaps = pd.Series(
        _by_seed(scores, contrast.larger) - _by_seed(scores, contrast.smaller)
    ).dropna()
    width = half_width(gaps.sem(), len(gaps), level)
    return Effect(gaps.mean(), gaps.mean() - width, gaps.mean() + width, len(gaps))


def _any_diverged(scores: pd.DataFrame, claim: Claim) -> bool:
    sides = [side for pair in claim.contrasts for side in pair if isinstance(side, Side)]
    return any((_rows(scores, s, e).metric == "diverged").any() for s in sides for e in s.explorers)


def judge(claim: Claim, scores: pd.DataFrame) -> dict[str, Any]:
    """One scale's verdict, with the effect of the contrast that is least in the claim's favour."""
    level = 1 - 0.05 / len(claim.contrasts)
    effects = [_effect(scores, contrast, level) for contrast in claim.contrasts]
    runs = min(effect.runs for effect in effects)
    if _any_diverged(scores, claim):  # the survivors alone would flatter their method
        return {"verdict": "inconclusive", "runs": runs}
    if not runs:
        return {"verdict": "not run", "runs": 0}
    against = min(effects, key=lambda effect: effect.high)
    weakest = min(effects, key=lambda effect: np.fmin(effect.low, effect.effect))
    if runs >= FEWEST_RUNS and against.high < -claim.margin:
        return {"verdict": "contradicted"} | against._asdict()
    is_supported = runs >= FEWEST_RUNS and weakest.low > -claim.margin
    return {"verdict": "supported" if is_supported else "inconclusive"} | weakest._asdict()


def verdicts(scores: pd.DataFrame) -> pd.DataFrame:
    """A row for each claim at each scale that has its runs. Smoke runs count as none."""
    rows = []
    for claim in CLAIMS:
        by_scale = scores[scores.scale != "smoke"].groupby("scale")
        judged = [judge(claim, part) | {"scale": scale} for scale, part in by_scale]
        judged = [row for row in judged if row["verdict"] != "not run"]
        for row in judged or [{"verdict": "not run", "runs": 0, "scale": ""}]:
            rows.append({"claim": claim.name, "section": claim.section} | row)
    return pd.DataFrame(rows, columns=COLUMNS)
