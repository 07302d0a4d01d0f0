from collections.abc import Iterator, Sequence

import pandas as pd

from lapex.pipeline.runs import RunFile
from lapex.records import Record
from lapex.report import statistics
from lapex.report.layout import Column, Panel
from lapex.report.names import explorer_label, order
from lapex.report.statistics import KEYS, unpaired_effect
from lapex.studies.exploration import scores
from lapex.studies.exploration.settings import ABLATION, ABLATION_START

TITLE = "Which departures from the thesis matter in the maze"
CAPTION = (
    "Each row starts from small networks, and changes one group of settings. All but the random "
    "subnetworks move toward the thesis's. The gain is the change in the final coverage, with a "
    "95% Welch interval, and a star marks one that includes zero. The cost is the processor time "
    "as a multiple of the start's. The seeds are those on which settings are chosen, which no "
    "other table of the maze has."
)
SCORES = "ablation"
ALL_EXPLORERS = "all_explorers"
"""Stands in a method's place in the rows that average the start's explorers."""


def _ablation_runs(files: Sequence[RunFile]) -> list[RunFile]:
    return [file for file in files if file.problem.startswith(ABLATION)]


READS = _ablation_runs


def gather(runs: Sequence[Record]) -> pd.DataFrame:
    per_seed = scores.gather_variants(runs)
    return per_seed[per_seed.metric.isin(["coverage", "minutes", "diverged"])]


def _against_start(scale: str, per_seed: pd.DataFrame) -> Iterator[tuple[object, ...]]:
    """Each change's gain and cost, for each explorer and for the mean of all of them."""
    table = per_seed.pivot_table("value", "seed", ["problem", "metric", "method", "utility"])
    if ABLATION_START not in table:
        return
    start = table[ABLATION_START]
    everyone = list(start["coverage"])
    for change in per_seed.problem.unique():
        if change == ABLATION_START or change not in table:
            continue
        changed = table[change]
        rows = {explorer: [explorer] for explorer in changed["coverage"] if explorer in everyone}
        if len(rows) == len(everyone) > 1:
            rows[ALL_EXPLORERS, ""] = everyone
        for row, explorers in rows.items():
            gain = unpaired_effect(changed["coverage"][explorers], start["coverage"][explorers])
            minutes = [part["minutes"][explorers].mean().sum() for part in (changed, start)]
            place = scale, change, *row
            yield *place, "gain", None, gain.effect, gain.low, gain.high, gain.runs
            yield *place, "cost", None, minutes[0] / minutes[1], None, None, gain.runs


def summarise(per_seed: pd.DataFrame) -> pd.DataFrame:
    measured = per_seed[per_seed.metric != "diverged"]
    cells = [
        cell for scale, part in measured.groupby("scale") for cell in _against_start(scale, part)
    ]
    compared = pd.DataFrame(cells, columns=[*KEYS, "value", "low", "high", "runs"])
    return pd.concat([statistics.summarise(per_seed), compared], ignore_index=True)


def panels(results: pd.DataFrame) -> list[Panel]:
    columns = [
        Column("Coverage, %", "coverage"),
        Column("Gain, points", "gain", marks_ties=True),
        Column("Minutes", "minutes"),
        Column("Cost, × the start's", "cost"),
    ]
    explorers = {*zip(results.method, results.utility, strict=True)}
    return [
        Panel(explorer_label(*explorer), None, columns, explorer=explorer)
        for explorer in sorted(explorers, key=lambda explorer: order(*explorer))
    ]
