import pandas as pd

from lapex.pipeline.inputs import runs_of
from lapex.report import scores
from lapex.report.layout import Column, Panel
from lapex.studies.regression import shared_rows
from lapex.studies.regression.settings import UCI_BENCHMARK

PUBLISHED_NLL = 2.40
"""Of Gal's MC dropout with a grid search. It is only shown, and feeds no result."""

TITLE = "Boston with the default recipe"
CAPTION = (
    "Not in the thesis. The methods as compare and lapex.fit run them, on the standard splits of "
    "the UCI benchmarks, as means with 95% intervals, which are widened because the splits share "
    f"rows. For comparison, Gal's grid-searched MC dropout has an NLL of {PUBLISHED_NLL:.2f} on "
    "the same splits."
)
READS = runs_of([UCI_BENCHMARK], "metrics")
SCORES = "yardstick"

gather = scores.gather_from_headers
summarise = shared_rows.summarise


def panels(results: pd.DataFrame) -> list[Panel]:
    names = {
        "rmse": "RMSE",
        "nll": "NLL",
        "crps": "CRPS",
        "coverage": "Coverage, %",
        "ause": "AUSE",
    }
    columns = [Column(name, m, digits=1 if m == "coverage" else 2) for m, name in names.items()]
    return [Panel("Standard splits", UCI_BENCHMARK, columns)]
