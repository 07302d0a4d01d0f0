import pandas as pd

from lapex.pipeline.inputs import runs_of
from lapex.report.layout import Column, Grid, Panel, grids
from lapex.studies.survey import experiment_scores
from lapex.studies.survey.settings import SURVEY

TITLE = "Four architectures at three sizes"
CAPTION = (
    "Not in the thesis. Each network is trained once on the digits, and scored as it is, with "
    "last-layer Laplace through from_torch, and with temperature scaling. Both of those use the "
    "same validation rows. A "
    "shifted score is the mean over five levels. Means over seeds with 95% intervals, which are "
    "widened because the splits share rows."
)
READS = runs_of([SURVEY], "experiment", method="architectures")
SCORES = "architectures"

gather = experiment_scores.gather
summarise = experiment_scores.summarise

METHODS = {"map": "plain", "laplace_last": "Laplace", "temperature_scaling": "temperature"}
SHIFTS = {"": "Test digits", "_rotation": "Rotated digits", "_noise": "Noisy digits"}


def _by_method(heading: str, metric: str, digits: int = 1) -> list[Column]:
    return [
        Column(heading.format(name), f"{metric}.{method}", digits=digits)
        for method, name in METHODS.items()
    ]


def _calibration(shift: str) -> list[Column]:
    accuracy = Column("Accuracy, %", f"accuracy{shift}.map")
    return [accuracy, *_by_method("ECE, {}, %", f"ece{shift}")]


def panels(results: pd.DataFrame) -> list[Panel]:
    columns = {
        title: _calibration(shift) + _by_method("NLL, {}", f"nll{shift}", 2)
        for shift, title in SHIFTS.items()
    }
    columns["Size, and digits of unfamiliar classes"] = [
        Column("Weights", "weights", digits=0),
        *_by_method("AUROC, {}, %", "auroc"),
    ]
    return [Panel(title, "architectures", part) for title, part in columns.items()]


def for_paper(results: pd.DataFrame) -> list[Grid]:
    shown = [Panel(SHIFTS[s], "architectures", _calibration(s)) for s in ("", "_rotation")]
    return grids(results, shown)
