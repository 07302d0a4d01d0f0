"""A user's cleaned table as a record, so that the jobs that fit never parse the file."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from lapex import records
from lapex.user_data import encoding
from lapex.user_data.related_rows import RelatedRows
from lapex.user_data.user_table import UserTable


def write(
    path: records.PathLike, table: UserTable, made_with: Mapping[str, object] | None = None
) -> None:
    """Store the table. The entries of `made_with` are added to the record's header."""
    targets = table.targets
    if table.classes:
        targets = targets.apply(lambda column: column.cat.codes)
    arrays = {"rows": targets.index.to_numpy(), "targets": targets.to_numpy()}
    arrays |= {name: a for name, a in vars(table.related).items() if a is not None}
    levels = {}
    for index, (name, column) in enumerate(table.features.items()):
        values = column.to_numpy()
        if encoding.is_text(column):
            values, labels = pd.factorize(column)
            levels[name] = list(labels)
        arrays[f"features.{index}"] = np.asarray(values)
    header = {"features": list(table.features), "targets": list(table.targets), "levels": levels}
    more = {"classes": table.classes, "logged": table.logged, "remedies": table.remedies}
    records.write(path, records.Record("table", {**header, **more, **(made_with or {})}, arrays))


def read(path: records.PathLike) -> UserTable:
    """The table, without its notes. If it was stored without groups, its rows are independent."""
    record = records.read(path, "table")
    columns = {name: record[f"features.{i}"] for i, name in enumerate(record.header["features"])}
    features = pd.DataFrame(columns, record["rows"])
    for name, labels in record.header["levels"].items():
        features[name] = pd.Categorical.from_codes(columns[name], labels)
    targets = pd.DataFrame(record["targets"], record["rows"], record.header["targets"])
    if classes := record.header.get("classes"):
        targets[targets.columns[0]] = pd.Categorical.from_codes(record["targets"][:, 0], classes)
    groups = record.arrays.get("groups", np.arange(len(targets)))
    related = RelatedRows(groups, record.arrays.get("times"))
    logged, remedies = record.header.get("logged", []), record.header.get("remedies", {})
    return UserTable(features, targets, related, logged, remedies)
