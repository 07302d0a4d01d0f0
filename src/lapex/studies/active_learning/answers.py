"""Active learning's answer: what each way of choosing rows gains over random picks."""

from typing import Any

import numpy as np

from lapex.pipeline.runs import FEWEST_RUNS
from lapex.report.answers import Scores, number, paragraph
from lapex.report.names import in_sentence, label
from lapex.studies.active_learning.scores import ALL_PROBLEMS, summarise


def _change(cell: Any) -> str:
    """A difference in log RMSE, as a percentage of the RMSE."""
    mean, low, high = (number(100 * np.expm1(v), 1) for v in (cell.value, cell.low, cell.high))
    outcome = "helps" if cell.high < 0 else "harms" if cell.low > 0 else "has no clear effect"
    return (
        f"With {in_sentence(cell.method)}, choosing by {label(cell.utility)} {outcome}. "
        f"It changes the test RMSE by {mean}% (95% interval {low} to {high})."
    )


def answers(scores: Scores) -> dict[str, list[str]]:
    per_seed = scores["active_learning"]
    for scale in ("thesis", "laptop"):
        cells = summarise(per_seed[per_seed.scale == scale])
        cells = cells[(cells.metric == "minus_random_picks") & (cells.runs >= FEWEST_RUNS)]
        overall = cells[cells.problem == ALL_PROBLEMS]
        if len(overall):
            changes = map(_change, overall.sort_values("value").itertuples())
            problems = cells.problem.nunique() - 1
            scope = f"Each change is against random picks, as a mean over {problems} problems."
            return {"active-learning": [paragraph(*changes, scope)]}
    return {"active-learning": []}
