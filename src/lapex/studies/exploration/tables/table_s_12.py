from collections.abc import Iterator, Sequence

import pandas as pd

from lapex.pipeline.inputs import runs_of, together
from lapex.records import Record
from lapex.report.answers import final_scores
from lapex.report.layout import Column, Panel
from lapex.report.statistics import KEYS, Effect, unpaired_effect
from lapex.studies.exploration import scores
from lapex.studies.exploration.comparisons import COMPARISONS, Comparison

TITLE = "The explorers compared"
CAPTION = (
    "Differences of final scores, with 95% Welch intervals. Each explorer counts with all its "
    "seeds, and Runs is the fewest that any of them has. The active explorers are the eight rows "
    "of the thesis's tables, and its favourite is the sampled subnetwork with entropy. These are "
    "observations that were chosen after runs had been seen, and the intervals aren't corrected "
    "for their number. A star marks an interval that includes zero."
)
READS = together(
    runs_of(["ant_maze"], "exploration"),
    runs_of(["half_cheetah"], "exploration", "evaluation", "task_error"),
)
SCORES = "comparisons"
METRICS = {
    "ant_maze": ("coverage",),
    "half_cheetah": ("running", "flipping", "average", "task_error"),
}


def gather(runs: Sequence[Record]) -> pd.DataFrame:
    return scores.at_the_end(scores.gather(runs))


def difference(
    per_seed: pd.DataFrame, problem: str, metric: str, comparison: Comparison
) -> Effect | None:
    """The comparison's effect, or None if one of its explorers has too few runs."""
    first = final_scores(per_seed, problem, metric)
    second = final_scores(per_seed, problem, metric + comparison.second_suffix)
    if not ({*comparison.first} <= {*first} and {*comparison.second} <= {*second}):
        return None
    return unpaired_effect(first[list(comparison.first)], second[list(comparison.second)])


def _cells(scale: str, per_seed: pd.DataFrame) -> Iterator[tuple[object, ...]]:
    for name, comparison in COMPARISONS.items():
        for problem, metrics in METRICS.items():
            for metric in metrics:
                if found := difference(per_seed, problem, metric, comparison):
                    place = scale, problem, name, "", f"difference_{metric}", None
                    yield *place, found.effect, found.low, found.high, found.runs


def summarise(per_seed: pd.DataFrame) -> pd.DataFrame:
    cells = [cell for scale, part in per_seed.groupby("scale") for cell in _cells(scale, part)]
    return pd.DataFrame(cells, columns=[*KEYS, "value", "low", "high", "runs"])


def panels(results: pd.DataFrame) -> list[Panel]:
    def column(heading: str, metric: str, digits: int) -> Column:
        return Column(heading, f"difference_{metric}", digits=digits, marks_ties=True)

    returns = [column(task.title(), task, 0) for task in ("running", "flipping", "average")]
    return [
        Panel("HalfCheetah", "half_cheetah", [*returns, column("Task error", "task_error", 3)]),
        Panel("AntMaze", "ant_maze", [column("Coverage, points", "coverage", 1)]),
    ]
