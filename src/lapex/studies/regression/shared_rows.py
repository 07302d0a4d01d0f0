"""The problems whose splits come from one table, so that their intervals must be widened."""

import pandas as pd

from lapex.datasets.splits import TRAINING_SHARE
from lapex.report import statistics
from lapex.studies.regression.settings import UCI_BENCHMARK

TEST_SHARES = {"boston_resampled": 0.25, UCI_BENCHMARK: 1 - TRAINING_SHARE}
"""The share of the table in each test set. Fresh splits of the simulated data are new draws."""


def summarise(scores: pd.DataFrame) -> pd.DataFrame:
    return statistics.summarise_by_problem(scores, TEST_SHARES)
