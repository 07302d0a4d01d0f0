"""The table that `test=` names, read as the training table was."""

import numpy as np
import pandas as pd

from lapex.support.errors import LapexError
from lapex.user_data import encoding, new_rows
from lapex.user_data.awkward_values import Remedies, name_rows
from lapex.user_data.options import TableOptions
from lapex.user_data.related_rows import RelatedRows, copies
from lapex.user_data.splitting_columns import FEWEST_GROUPS
from lapex.user_data.user_table import UserTable


def _copies_in_both(known: pd.DataFrame, rows: pd.DataFrame, targets: list[str]) -> np.ndarray:
    """Number the rows as `copies` does, with −1 for the copies of a known row.

    Numbers are compared in single precision, since formats keep different numbers of digits.
    """
    both = pd.concat([known, rows], ignore_index=True)
    both = both.astype({name: np.float32 for name, kind in both.dtypes.items() if kind.kind == "f"})
    old, new = np.split(copies(both.drop(columns=targets), both[targets]), [len(known)])
    return np.where(np.isin(new, old), -1, new)


def load(path: str, sheet: str | None, options: TableOptions, training: UserTable) -> UserTable:
    """Rows that can't be scored, or that the training rows would give away, are left out."""
    known, groups = training.features.join(training.targets), training.group_column
    wanted = known if groups is None else known.assign(**{groups.name: groups})
    try:
        rows, notes = new_rows.read(path, sheet, training.file_style, options, wanted)
    except LapexError as error:
        raise LapexError(str(error).replace("predict_sheet=", "test_sheet=")) from None
    targets, warnings = list(training.targets), list[str]()

    def report_left_out(where: np.ndarray, reason: str) -> None:
        warnings.append(f"{path}: left out {reason}: {name_rows(rows.index[where])}.")

    if classes := training.classes:
        labels = encoding.as_labels(rows[targets[0]], classes)
        rows[targets[0]] = labels.where(labels.isin(classes)).astype(known[targets[0]].dtype)
    if (unscored := rows[targets].isna().any(axis=1)).any():
        reason = "the class is missing or new" if classes else "a target is missing"
        report_left_out(unscored, f"because {reason}")
        rows = rows[~unscored]

    rows = rows.astype(training.targets.dtypes)
    numbers = _copies_in_both(known, rows[list(known)], targets)
    if (seen := numbers < 0).any():
        report_left_out(seen, "for repeating a training row")
        rows, numbers = rows[~seen], numbers[~seen]
    if groups is not None:
        if (gaps := rows[groups.name].isna()).any():
            place = name_rows(rows.index[gaps])
            raise LapexError(f"{path}: groups= needs a value in '{groups.name}' for {place}.")
        trained_on = set(encoding.as_labels(groups))
        labels = encoding.as_labels(rows[groups.name], trained_on)
        if (seen := labels.isin(trained_on).to_numpy()).any():
            report_left_out(seen, "for sharing a group with the training rows")
        rows, numbers, labels = rows[~seen], numbers[~seen], labels[~seen]
        if labels.nunique() >= FEWEST_GROUPS:
            numbers = labels.to_numpy()
        elif len(rows):
            warnings.append(f"{path} has few groups, so the verdict holds only for those.")
    if rows.empty:
        raise LapexError(" ".join([f"{path} has no row to test on.", *warnings]))

    answers, related = rows[targets], RelatedRows.of(numbers)
    table = UserTable(rows[list(training.features)], answers, related, training.logged)
    table.notes, table.warnings = notes, warnings
    try:
        table.check_logarithms()
        Remedies(list(training.logged), training.as_is).examine_targets(answers)
    except LapexError as error:
        raise LapexError(f"{path}: {error}") from None
    return table
