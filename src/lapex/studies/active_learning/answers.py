"""Active learning's answer: what each way of choosing rows gains over random picks."""

from typing import Any

import numpy as np

from lapex.pipeline.runs import FEWEST_RUNS
from lapex.report.answers import Scores, number, paragraph, unsigned_interval
from lapex.report.names import in_sentence, label
from lapex.studies.active_learning.scores import ALL_PROBLEMS, summarise


def _change(cell: Any) -> str:
    """A clear difference in log RMSE, as a percentage of the RMSE."""
    mean, low, high = 100 * np.expm1([cell.value, cell.low, cell.high])
    return (
        f"With {in_sentence(cell.method)}, choosing by {label(cell.utility)} "
        f"{'lowers' if mean < 0 else 'raises'} the test RMSE by {number(abs(mean), 1)}% "
        f"(95% interval {unsigned_interval(low, high, 1)})."
    )


def answers(scores: Scores) -> dict[str, list[str]]:
    per_seed = scores["active_learning"]
    for scale in ("thesis", "laptop"):
        cells = summarise(per_seed[per_seed.scale == scale])
        cells = cells[(cells.metric == "minus_random_picks") & (cells.runs >= FEWEST_RUNS)]
        if len(overall := cells[cells.problem == ALL_PROBLEMS]):
            clear = overall[(overall.low > 0) | (overall.high < 0)].sort_values("value")
            scope = (
                f"Over {cells.problem.nunique() - 1} problems, {len(clear)} of the {len(overall)} "
                "pairs of a method and a strategy can be told from random picks."
            )
            return {"active-learning": [paragraph(scope, *map(_change, clear.itertuples()))]}
    return {"active-learning": []}
