"""Predicts the rows of `predict=` with every method."""

from collections.abc import Mapping

import pandas as pd

from lapex.api.loading import load
from lapex.pipeline.job import log
from lapex.records import Record
from lapex.studies.own_table.baselines import FittedBaseline
from lapex.studies.own_table.cross_validation import Fitted, surviving_failure
from lapex.studies.own_table.fitting import FittedNetwork
from lapex.studies.own_table.row_predictions import row_predictions, with_verdicts
from lapex.support.errors import Diverged
from lapex.user_data import new_rows
from lapex.user_data.user_table import UserTable


def new_predictions(
    rows: pd.DataFrame, table: UserTable, models: Mapping[str, str], runs: list[Record]
) -> pd.DataFrame:
    """`models` has the path of each network's model. The baselines are fitted here."""

    def fitted(method: str) -> Fitted:
        if method in models:
            return FittedNetwork(load(models[method]))
        return FittedBaseline(method, table, seed=0)

    row_warnings, parts = new_rows.row_warnings(rows, table.features), []
    for method in dict.fromkeys(run.header["method"] for run in runs):
        try:
            with surviving_failure():
                prediction = fitted(method).predict(rows) | {"rows": rows.index.to_numpy()}
        except Diverged as error:
            log.warning("%s has no predictions for the new rows. %s", method, error)
            continue
        part = row_predictions(method, prediction, runs[0].header)
        parts.append(part.assign(note=part.row.map(row_warnings)))
    if count := (row_warnings != "").sum():
        log.warning(
            "Rows with a gap or an unusual value, which the `note` column names: %d.", count
        )
    return with_verdicts(parts, runs)
