"""Finds the best values of a table's column, which are printed in bold."""

from collections.abc import Sequence

LOWER_IS_BETTER = (
    *("rmse", "nll", "ause", "crps", "brier", "ece", "sce", "mean_log_rmse", "excess_nll"),
    *("model_error", "task_error", "steps_to_flag", "fit_", "predict_", "memory_", "failed_"),
    *("running_ause", "flipping_ause", "average_ause"),
)
HIGHER_IS_BETTER = (
    *("accuracy", "auroc", "success", "arrived", "flags", "coverage", "state_coverage"),
    *("running", "flipping", "average", "planned_return"),
)
"""Both list prefixes of metric names. A metric that is in neither has no best value."""


def best_value(metric: str, values: Sequence[float], panel_metrics: Sequence[str]) -> float | None:
    """The best of a column's values, or None if they are all equal or none is better.

    Beside an NLL, coverage is that of prediction intervals, where higher isn't better.
    """
    is_of_intervals = metric.startswith("coverage") and any("nll" in m for m in panel_metrics)
    if len(set(values)) < 2 or is_of_intervals:
        return None
    if metric.startswith(LOWER_IS_BETTER):
        return min(values)
    return max(values) if metric.startswith(HIGHER_IS_BETTER) else None
