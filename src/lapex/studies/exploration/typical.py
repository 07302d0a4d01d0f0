"""Picks the runs that the pictures and videos show, by a fixed rule that favours none."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from lapex.records import Record
from lapex.report import style

THESIS_CHOICE = "laplace_subnet_mc", "renyi"
"""The method and utility of the thesis's picture of the maze."""


def median_episode(runs: Sequence[Record], task: str) -> Record | None:
    """The evaluation whose stored episode has the return nearest to the median of all episodes.

    An evaluation stores the poses of its first episode only.
    """
    runs = [run for run in runs if f"poses_{task}" in run.arrays]
    if not runs:
        return None
    median = np.median(np.concatenate([run[task] for run in runs]))
    return min(runs, key=lambda run: abs(run[task][0] - median))


def _final_coverage(run: Record) -> float:
    return float(run["coverage"][-1])


def maze_runs(runs: Sequence[Record]) -> dict[str, Record]:
    """The median run of the thesis's choice, of the best explorer and of random actions.

    The keys say which is which. An explorer that has two of these roles appears once.
    """
    seeds: dict[tuple[str, str], list[Record]] = defaultdict(list)
    for run in style.in_order(runs):
        if not run.header["diverged"]:
            seeds[run.header["method"], run.header["utility"]].append(run)
    if not seeds:
        return {}
    best = max(seeds, key=lambda explorer: np.mean([*map(_final_coverage, seeds[explorer])]))
    roles = {THESIS_CHOICE: "In the thesis's figure", best: "The best explorer here"}
    if best == THESIS_CHOICE:
        roles[best] = "The thesis's, and the best"
    roles["random", ""] = "The baseline"

    shown = {}
    for explorer, role in roles.items():
        if ranked := sorted(seeds[explorer], key=_final_coverage):
            shown[role] = ranked[(len(ranked) - 1) // 2]
    return shown
