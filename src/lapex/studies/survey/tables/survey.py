import pandas as pd

from lapex.pipeline.inputs import runs_of
from lapex.report.layout import Column, Grid, Panel, side_by_side
from lapex.studies.survey import ranking, scores
from lapex.studies.survey.settings import SURVEY

TITLE = "The leaderboard"
CAPTION = (
    "Not in the thesis. On each problem the networks have one size, and each method tunes one "
    "setting on validation rows. Laplace is also calibrated on them. The excess is the NLL minus "
    "that of the best entry with all the seeds, on the same split. A star marks an entry that "
    "can't be told from that one. Means over seeds with 95% intervals, which are widened where "
    "splits share rows, but not for the number of entries. "
    "Lower is better, except for accuracy and AUROC, and coverage should be near 95. Away from the "
    "training data a low NLL can come from width alone, so compare with the constant. Costs are "
    "processor time on one core, for one fit and for 250 rows."
)
READS = runs_of([SURVEY], "survey")
SCORES = "survey"

gather = scores.gather
summarise = ranking.summarise

Columns = tuple[tuple[str, str, int], ...]
"""Each column's heading, metric and number of decimals."""

COSTS = ("Fit, s", "fit_seconds", 1), ("Predict, ms", "predict_ms", 1)
REGRESSION = (
    ("NLL", "nll", 2),
    ("CRPS", "crps", 2),
    ("Coverage, %", "coverage", 1),
    ("Width", "width", 1),
    ("RMSE", "rmse", 2),
)
CLASSIFICATION = (
    ("NLL", "nll", 3),
    ("Accuracy, %", "accuracy", 1),
    ("Brier", "brier", 3),
    ("ECE, %", "ece", 1),
)
UNFAMILIAR = ("AUROC by entropy, %", "auroc", 1), ("By the epistemic part, %", "auroc_epistemic", 1)
MIXING = (
    ("Worst R-hat", "r_hat_worst", 2),
    ("Median R-hat", "r_hat_median", 2),
    ("Least ESS", "ess_worst", 0),
    ("Median ESS", "ess_median", 0),
    ("Accepted", "acceptance", 2),
)


def _columns(columns: Columns, suffix: str = "") -> list[Column]:
    return [Column(heading, metric + suffix, digits=digits) for heading, metric, digits in columns]


def _ranked(title: str, problem: str, columns: Columns, suffix: str = "") -> Panel:
    """`suffix` names a part of the test set, or a shift of it."""
    excess = Column("Excess NLL", f"excess_nll{suffix}", digits=columns[0][2], marks_ties=True)
    return Panel(title, problem, [excess, *_columns(columns, suffix)], is_ranked=True)


def panels(results: pd.DataFrame) -> list[Panel]:
    from_hmc = ("From HMC", "hmc_distance", 2)
    return [
        _ranked("Simulated, in the training range", "simulated", REGRESSION, "_in"),
        _ranked("Simulated, outside the training range", "simulated", REGRESSION, "_out"),
        _ranked("Simulated, all test points", "simulated", (*REGRESSION[:2], from_hmc, *COSTS)),
        _ranked("Boston", "boston", (*REGRESSION, ("AUSE", "ause", 2), *COSTS)),
        _ranked("Digits", "digits", (*CLASSIFICATION, ("SCE, %", "sce", 2), *COSTS)),
        _ranked("Rotated digits", "digits", CLASSIFICATION, "_rotation"),
        _ranked("Noisy digits", "digits", CLASSIFICATION, "_noise"),
        Panel("Digits of unfamiliar classes", "digits", _columns(UNFAMILIAR)),
        Panel("How well HMC's chains mixed", None, _columns(MIXING)),
    ]


def for_paper(results: pd.DataFrame) -> list[Grid]:
    places = {
        "Simulated, in": ("simulated", "_in"),
        "Simulated, out": ("simulated", "_out"),
        "Boston": ("boston", ""),
        "Digits": ("digits", ""),
    }
    columns = [
        (problem, Column(heading, f"excess_nll{suffix}", digits=2, marks_ties=True))
        for heading, (problem, suffix) in places.items()
    ]
    return side_by_side(results, "Excess test NLL", columns)
