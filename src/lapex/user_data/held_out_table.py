"""The table that `test=` names, read as the training table was."""

import pandas as pd

from lapex.errors import LapexError
from lapex.user_data import encoding, new_rows
from lapex.user_data.awkward_values import name_rows
from lapex.user_data.options import TableOptions
from lapex.user_data.related_rows import RelatedRows
from lapex.user_data.user_table import UserTable


def load(path: str, sheet: str | None, options: TableOptions, training: UserTable) -> UserTable:
    """Rows that can't be scored, or that the training rows would give away, are left out."""
    known, groups = training.features.join(training.targets), training.group_column
    wanted = known if groups is None else known.assign(**{groups.name: groups})
    try:
        rows, notes = new_rows.read(path, sheet, training.file_style, options, wanted)
    except LapexError as error:
        raise LapexError(str(error).replace("predict_sheet=", "test_sheet=")) from None
    targets, warnings = list(training.targets), list[str]()
    if classes := training.classes:
        labels = encoding.as_labels(rows[targets[0]], classes)
        rows[targets[0]] = labels.where(labels.isin(classes)).astype(known[targets[0]].dtype)
    if (unscored := rows[targets].isna().any(axis=1)).any():
        reason = "the class is missing or new" if classes else "a target is missing"
        warnings.append(f"{path}: left out because {reason}: {name_rows(rows.index[unscored])}.")
        rows = rows[~unscored]

    both = pd.concat([wanted, rows], ignore_index=True)
    related = RelatedRows.of(both[list(known)], None if groups is None else both[groups.name])
    numbers = pd.Series(related.groups[len(known) :], rows.index)
    if (seen := numbers.isin(related.groups[: len(known)])).any():
        what = "a training row" if groups is None else "a training row or its group"
        warnings.append(f"{path}: left out for repeating {what}: {name_rows(rows.index[seen])}.")
        rows, numbers = rows[~seen], numbers[~seen]
    if rows.empty:
        raise LapexError(" ".join([f"{path} has no row to test on.", *warnings]))

    answers = rows[targets].astype(training.targets.dtypes)
    related = RelatedRows(pd.factorize(numbers)[0])
    table = UserTable(rows[list(training.features)], answers, related, training.logged, notes)
    try:
        table.warnings = warnings + [f"{path}: {notice}" for notice in table.awkward_values()]
    except LapexError as error:
        raise LapexError(f"{path}: {error}") from None
    return table
