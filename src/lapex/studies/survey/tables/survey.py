import pandas as pd

from lapex.pipeline.inputs import runs_of
from lapex.reporting import statistics
from lapex.reporting.layout import Column, Grid, Panel, side_by_side
from lapex.studies.survey import scores
from lapex.studies.survey.settings import SURVEY

TITLE = "The leaderboard"
CAPTION = (
    "Not in the thesis. On each problem every method has the same network, and the same number of "
    "tries at one setting, judged on validation rows. Each seed has its own split. Means over "
    "seeds with 95% intervals, which aren't widened for the rows that splits share. Lower is "
    "better, except for accuracy and AUROC, and coverage should be near 95. Away from the training "
    "data a low NLL can come from width alone. Costs are processor time on one core, for one fit "
    "and for 250 rows."
)
READS = runs_of([SURVEY], "survey")
SCORES = "survey"

gather = scores.gather
summarise = statistics.summarise


def _columns(*columns: tuple[str, str, int]) -> list[Column]:
    return [Column(heading, metric, digits=digits) for heading, metric, digits in columns]


COSTS = ("Fit, s", "fit_seconds", 1), ("Predict, ms", "predict_ms", 1)
REGRESSION = ("RMSE", "rmse", 2), ("Coverage, %", "coverage", 1)
RANKED = {
    ("Simulated", "simulated"): _columns(
        ("NLL", "nll", 2),
        ("NLL, in", "nll_in", 2),
        ("NLL, out", "nll_out", 2),
        *REGRESSION,
        ("From HMC", "hmc_distance", 2),
        *COSTS,
    ),
    ("Boston", "boston"): _columns(
        ("NLL", "nll", 2), ("CRPS", "crps", 2), *REGRESSION, ("AUSE", "ause", 2), *COSTS
    ),
    ("Digits", "digits"): _columns(
        ("NLL", "nll", 3),
        ("Accuracy, %", "accuracy", 1),
        ("Brier", "brier", 3),
        ("ECE, %", "ece", 1),
        ("SCE, %", "sce", 2),
        *COSTS,
    ),
    ("Digits that are shifted, or of unfamiliar classes", "digits"): _columns(
        ("NLL, rotated", "nll_rotation", 2),
        ("NLL, noisy", "nll_noise", 2),
        ("AUROC by entropy, %", "auroc", 1),
        ("AUROC by epistemic part, %", "auroc_epistemic", 1),
    ),
}
MIXING = _columns(
    ("Worst R-hat", "r_hat_worst", 2),
    ("Median R-hat", "r_hat_median", 2),
    ("Least ESS", "ess_worst", 0),
    ("Median ESS", "ess_median", 0),
    ("Accepted", "acceptance", 2),
)


def panels(results: pd.DataFrame) -> list[Panel]:
    ranked = [Panel(*place, columns, is_ranked=True) for place, columns in RANKED.items()]
    return [*ranked, Panel("How well HMC's chains mixed", None, MIXING)]


def for_paper(results: pd.DataFrame) -> list[Grid]:
    names = {"simulated": "Simulated", "boston": "Boston", "digits": "Digits"}
    columns = [(problem, Column(name, "nll", digits=2)) for problem, name in names.items()]
    columns.append(("digits", Column("Rotated digits", "nll_rotation", digits=2)))
    return side_by_side(results, "Test NLL", columns)
