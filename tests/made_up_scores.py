"""Per-seed scores with given values, for the tests of intervals and verdicts."""

from lapex.report import scores
from lapex.support.setting_types import split_explorer


def runs_of(problem="p", metric="x", step=None, **by_explorer):
    return scores.as_frame(
        [
            ("laptop", problem, *split_explorer(explorer), seed, metric, step, value)
            for explorer, values in by_explorer.items()
            for seed, value in enumerate(values)
        ]
    )
