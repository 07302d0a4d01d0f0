import pandas as pd

from lapex.reporting import statistics
from lapex.reporting.layout import Column, Panel

TITLE = "HalfCheetah"
CAPTION = (
    "The return of task policies that one common evaluator learns from each explorer's buffer. "
    "Means over seeds with 95% intervals. Best is the highest point of the mean curve, as in the "
    "thesis, so the best average needn't be the mean of the two bests. Final is its last point. "
    "At the laptop scale the evaluator trains for less before the last checkpoint."
)


summarise = statistics.with_best_and_final


def panels(results: pd.DataFrame) -> list[Panel]:
    def columns(kind: str) -> list[Column]:
        return [
            Column(f"{task.title()}, {end}", f"{task}{kind}_{end}")
            for end in ("best", "final")
            for task in ("running", "flipping", "average")
        ]

    return [
        Panel("Return", "half_cheetah", columns("")),
        Panel("Return of model-free SAC's own policy", "half_cheetah", columns("_own")),
    ]
