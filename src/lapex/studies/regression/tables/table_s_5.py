from collections.abc import Iterator, Sequence

import pandas as pd

from lapex.pipeline.inputs import runs_of, together
from lapex.records import Record
from lapex.report import scores
from lapex.report.layout import Column, Grid, Panel, grids
from lapex.report.names import label
from lapex.report.scores import Score
from lapex.studies.regression import shared_rows

PROBLEMS = ["simulated_resampled", "boston_resampled", "simulated", "boston"]

TITLE = "Each curvature for each subset of weights"
CAPTION = (
    "Not in the thesis, which describes these choices and runs only full curvature. A seed's "
    "rows share one trained network, with Table 3.1's recipe, and each tunes its prior by the "
    "evidence. Kronecker factors belong to whole layers, so a subnetwork has none. Means over "
    "seeds with 95% intervals, widened where fresh splits share rows. On the thesis's split they "
    "count only the seeds. Times are processor time on one core, for the posterior without the "
    "training and for a prediction of the test rows. Memory is what the fitted posterior keeps."
)
READS = together(runs_of(PROBLEMS, "curvature_choices"), runs_of(PROBLEMS, "metrics", method="map"))
SCORES = "curvature_choices"


def _scores_of(run: Record) -> Iterator[Score]:
    yield from scores.divergences(run)
    for name, value in run.arrays.items():
        seed, curvature, metric = name.split(".")
        yield Score(int(seed), metric, float(value), utility=curvature)


def gather(runs: Sequence[Record]) -> pd.DataFrame:
    plain = scores.gather_from_headers(run for run in runs if run.kind == "metrics")
    laplace = scores.gather((run for run in runs if run.kind != "metrics"), _scores_of)
    return pd.concat([plain, laplace])


summarise = shared_rows.summarise


def panels(results: pd.DataFrame) -> list[Panel]:
    columns = [
        Column("NLL", "nll", digits=2),
        Column("NLL, in", "nll_in", digits=2),
        Column("NLL, out", "nll_out", digits=2),
        Column("Fit, ms", "fit_ms", digits=0),
        Column("Predict, ms", "predict_ms"),
        Column("Memory, kB", "memory_kb"),
    ]
    return [Panel(label(problem), problem, columns) for problem in PROBLEMS]


def for_paper(results: pd.DataFrame) -> list[Grid]:
    """The fresh splits. If a narrowed call has none, the LaTeX has the whole table."""
    return grids(results, panels(results)[:2])
