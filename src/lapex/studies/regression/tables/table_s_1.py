import pandas as pd

from lapex.pipeline.inputs import runs_of
from lapex.registry import UCI_BENCHMARK
from lapex.reporting import scores, statistics
from lapex.reporting.layout import Column, Panel

PUBLISHED_NLL = 2.40
"""Of Gal's MC dropout with a grid search. It is only shown, and feeds no result."""

TITLE = "Boston with the default recipe"
CAPTION = (
    "Not in the thesis. The methods as compare and lapex.fit run them, on the standard splits of "
    "the UCI benchmarks, as means with 95% intervals. Look at the NLL: Gal's grid-searched MC "
    f"dropout has {PUBLISHED_NLL:.2f} on the same splits."
)
READS = runs_of([UCI_BENCHMARK], "metrics")
SCORES = "yardstick"

gather = scores.gather_from_headers
summarise = statistics.summarise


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
