from collections.abc import Iterator, Sequence

import pandas as pd

from lapex.pipeline.inputs import runs_of
from lapex.records import Record
from lapex.report import scores, statistics
from lapex.report.layout import Column, Panel
from lapex.report.names import label
from lapex.report.scores import Score
from lapex.studies.survey.settings import CONVERGED_TEST_SHARE, SURVEY, TEST_SHARES

TITLE = "Converged networks, calibrated on held-out rows"
CAPTION = (
    "Not in the thesis. A plain MLP is trained until it nearly memorises its rows, and then gets "
    "each Laplace method through from_torch with validation rows. The last row of each panel "
    "uses them in the simplest way, and the difference is from its NLL on the same seed. "
    "The targets are "
    "standardised. Means over seeds with 95% intervals, which are widened where splits share rows. "
    "A star marks a difference whose interval includes zero."
)
READS = runs_of([SURVEY], "experiment", method="converged")
SCORES = "converged"
TABLES = ("boston", "diabetes", "auto_mpg", "friedman_1")
BASELINES = ("constant_variance", "temperature_scaling")
SHARES = dict.fromkeys(TABLES[:3], CONVERGED_TEST_SHARE / (1 - CONVERGED_TEST_SHARE))
SHARES["digits"] = TEST_SHARES["digits"]


def _scores_of(run: Record) -> Iterator[Score]:
    yield from scores.divergences(run)
    for seed in run.header["seeds"]:
        values = {tuple(name.split(".")): float(value) for name, value in run.group(seed).items()}
        for (table, method, metric), value in values.items():
            yield Score(seed, metric, value, problem=table, method=method)
            if metric == "nll" and method not in BASELINES:
                (simplest,) = (
                    values[key] for b in BASELINES if (key := (table, b, "nll")) in values
                )
                yield Score(seed, "difference", value - simplest, problem=table, method=method)


def gather(runs: Sequence[Record]) -> pd.DataFrame:
    return scores.gather(runs, _scores_of)


def summarise(per_seed: pd.DataFrame) -> pd.DataFrame:
    return statistics.summarise_by_problem(per_seed, SHARES)


def panels(results: pd.DataFrame) -> list[Panel]:
    columns = [
        Column("NLL", "nll", digits=3),
        Column("Difference", "difference", digits=3, marks_ties=True),
        Column("In the 95% interval, %", "coverage"),
        Column("AUROC on unfamiliar digits, %", "auroc"),
    ]
    return [Panel(label(table), table, columns) for table in (*TABLES, "digits")]
