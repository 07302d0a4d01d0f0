"""Judges each claim from per-seed scores.

A contrast's effect is the mean of its paired differences, with a Student-t interval. The intervals
of one claim hold together at 95% (Bonferroni). A claim is supported if they all lie above minus
its margin, and contradicted if any lies below. For a claim about "some" method, it is the other way
round: one interval above supports it, and only all of them below contradict it.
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
    is_it = (scores.method == method) & (scores.utility == utility)
    return scores[is_it & (scores.problem == side.problem)]


def _by_seed(scores: pd.DataFrame, side: Side | float) -> pd.Series | float:
    """Each seed's score. It is NaN if any of the explorers lacks it at the last checkpoint."""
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
    """One scale's verdict, with the effect of the contrast that the verdict turns on."""
    effects = [_effect(scores, contrast, len(claim.contrasts)) for contrast in claim.contrasts]
    runs = min(effect.runs for effect in effects)
    if _any_diverged(scores, claim):  # the survivors alone would flatter their method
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
    """How many seeds would probably give a verdict, if the effects are as large as they look."""
    needed: dict[bool, list[float]] = {True: [], False: []}
    for effect in effects:
        gap = effect.effect + claim.margin
        needed[bool(gap > 0)].append(runs_to_settle(gap, effect.deviation, len(effects)))
    # One contrast can settle the claim in one direction. The other direction takes them all.
    decisive, others = needed[claim.one_is_enough], needed[not claim.one_is_enough]
    return min(decisive) if decisive else max(others)


def verdicts(claims: Sequence[Claim], scores: pd.DataFrame) -> pd.DataFrame:
    """A row for each claim at each scale that has its runs. Smoke runs count as none."""
    rows = []
    for claim in claims:
        by_scale = scores[scores.scale != "smoke"].groupby("scale")
        judged = [judge(claim, part) | {"scale": scale} for scale, part in by_scale]
        judged = [row for row in judged if row["verdict"] != "not run"]
        for row in judged or [{"verdict": "not run", "runs": 0, "scale": ""}]:
            rows.append({"claim": claim.name, "section": claim.section} | row)
    return pd.DataFrame(rows, columns=COLUMNS)
