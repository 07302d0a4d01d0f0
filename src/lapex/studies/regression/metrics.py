"""Scores saved predictions: on all test points, and in and out of distribution where known."""

from lapex.metrics.regression import all_scores, scores
from lapex.records import Arrays
from lapex.studies.regression.settings import UCI_BENCHMARK


def score(problem: str, saved: Arrays) -> dict[str, float]:
    """Compute the metrics from `saved`, which holds one seed's predictions and targets."""
    columns = saved["y_test"], saved["mean"], saved["aleatoric"] + saved["epistemic"]
    found = (all_scores if problem == UCI_BENCHMARK else scores)(*columns)
    if (inside := saved.get("in_distribution")) is not None:
        for suffix, rows in (("in", inside), ("out", ~inside)):
            part = scores(*(column[rows] for column in columns))
            found |= {f"{name}_{suffix}": value for name, value in part.items()}
    return found
