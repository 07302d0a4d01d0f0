"""Judges each claim from per-seed scores.

A contrast's effect is the mean of its paired differences, with a Student-t interval. The intervals
of one claim hold jointly at 95% (Bonferroni).

The threshold is zero minus the claim's margin. A claim is supported if all its intervals lie above
the threshold, and contradicted if any lies below. A claim about "some" method is supported if any
interval lies above, and contradicted only if all lie below.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lapex.reporting.claim import Claim, Contrast, Side
from lapex.reporting.statistics import FEWEST_RUNS, Effect, paired_effect, runs_to_settle
from lapex.settings.names import split_explorer

COLUMNS = ["claim", "section", "verdict", "effect", "low", "high", "runs", "scale"]
COLUMNS += ["lead_ruled_out", "runs_to_settle"]


def _rows(scores: pd.DataFrame, side: Side, explorer: str) -> pd.DataFrame:
    method, utility = split_explorer(explorer)
    matches = (scores.method == method) & (scores.utility == utility)
    return scores[matches & (scores.problem == side.problem)]


def _by_seed(scores: pd.DataFrame, side: Side | float) -> pd.Series | float:
    """Each seed's score, or NaN if any explorer has no score at the last checkpoint."""
    if not isinstance(side, Side):
        return side
    last = scores.step[(scores.problem == side.problem) & (scores.metric != "diverged")].max()
    columns = []
    for explorer in side.explorers:
        rows = _rows(scores, side, explorer)
        rows = rows[(rows.metric == side.metric) & (rows.step.isna() | (rows.step == last))]
        columns.append(rows.set_index("seed").value)
    return pd.concat(columns, axis=1).mean(axis=1, skipna=False)


def _effect(scores: pd.DataFrame, contrast: Contrast, comparisons: int) -> Effect:
    differences = _by_seed(scores, contrast.larger) - _by_seed(scores, contrast.smaller)
    return paired_effect(pd.Series(differences).dropna(), comparisons)


def _any_diverged(scores: pd.DataFrame, claim: Claim) -> bool:
    sides = [side for pair in claim.contrasts for side in pair if isinstance(side, Side)]
    return any((_rows(scores, s, e).metric == "diverged").any() for s in sides for e in s.explorers)


def judge(claim: Claim, scores: pd.DataFrame) -> dict[str, Any]:
    """The verdict at one scale, with the effect of the contrast that decides the verdict."""
    effects = [_effect(scores, contrast, len(claim.contrasts)) for contrast in claim.contrasts]
    runs = min(effect.runs for effect in effects)
    if _any_diverged(scores, claim):  # the remaining seeds would bias the result
        return {"verdict": "inconclusive", "runs": runs}
    if not runs:
        return {"verdict": "not run", "runs": 0}
    deciding = max if claim.one_is_enough else min
    by_upper_end = deciding(effects, key=lambda effect: effect.high)
    by_lower_end = deciding(effects, key=lambda effect: np.fmin(effect.low, effect.effect))
    if runs < FEWEST_RUNS:
        return {"verdict": "inconclusive"} | by_lower_end._asdict()
    if by_upper_end.high < -claim.margin:
        return {"verdict": "contradicted"} | by_upper_end._asdict()
    if by_lower_end.low > -claim.margin:
        return {"verdict": "supported"} | by_lower_end._asdict()
    undecided = by_upper_end if claim.one_is_enough else by_lower_end
    return undecided._asdict() | {
        "verdict": "inconclusive",
        "lead_ruled_out": by_upper_end.high,
        "runs_to_settle": _runs_to_settle(claim, effects),
    }


def _runs_to_settle(claim: Claim, effects: list[Effect]) -> float:
    """How many seeds would probably give a verdict, if the estimated effects are the true ones."""
    needed: dict[bool, list[float]] = {True: [], False: []}
    for effect in effects:
        gap = effect.effect + claim.margin
        needed[bool(gap > 0)].append(runs_to_settle(gap, effect.deviation, len(effects)))
    # One contrast is enough to contradict a claim, and all are needed to support it.
    # With `one_is_enough`, it is the other way round.
    decisive, others = needed[claim.one_is_enough], needed[not claim.one_is_enough]
    return min(decisive) if decisive else max(others)


def verdicts(claims: Sequence[Claim], scores: pd.DataFrame) -> pd.DataFrame:
    """One row for each claim and each scale at which it was run. Smoke runs are ignored."""
    rows = []
    for claim in claims:
        by_scale = scores[scores.scale != "smoke"].groupby("scale")
        judged = [judge(claim, part) | {"scale": scale} for scale, part in by_scale]
        judged = [row for row in judged if row["verdict"] != "not run"]
        for row in judged or [{"verdict": "not run", "runs": 0, "scale": ""}]:
            rows.append({"claim": claim.name, "section": claim.section} | row)
    return pd.DataFrame(rows, columns=COLUMNS)
