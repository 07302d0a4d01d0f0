"""Finds the subtotals among a table's rows."""

import numpy as np
import pandas as pd

from lapex.user_data.tables.columns import Column

LABEL = r"(?i)\b(?:(?:sub[- ]?)?totals?|sum|gesamt|(?:zwischen)?summe|ergebnis)\b"
"""It may stand beside a group's name, as in Excel's "North Total"."""
LABEL_COLUMNS = 3
"""A label is looked for in this many of the first columns."""


def _adds_up(stated: np.ndarray, block: np.ndarray) -> bool:
    """Whether more than half of a row's numbers are their columns' sums. Others may be means."""
    sums = np.nansum(block, axis=0)
    are_stated = ~np.isnan(stated) & (stated != 0)
    are_sums = are_stated & np.isclose(stated, sums, rtol=1e-3, atol=0)
    return bool(are_sums.any()) and 2 * are_sums.sum() > are_stated.sum()


def find_subtotals(body: pd.DataFrame, numeric: list[int]) -> dict[int, bool]:
    """The labelled rows that sum the rows above them, back to the top or to an earlier subtotal.

    Each is keyed by its number, and says whether it sums all the rows above it.
    `numeric` lists the columns whose data are numbers.
    """
    is_labelled = np.zeros(len(body), bool)
    for column in body.columns[:LABEL_COLUMNS]:
        if column == 0 or column not in numeric:
            is_labelled |= body[column].astype("str").str.contains(LABEL).to_numpy()
    if not (numeric and is_labelled[:-1].any()):  # a last row alone belongs to the footer
        return {}
    values = np.column_stack([Column(body[column]).floats() for column in numeric])
    found: dict[int, bool] = {}
    starts = [0]
    for position in np.flatnonzero(is_labelled):
        stated = values[position].copy()
        recent = {starts[0], *starts[-20:]}
        blocks = [values[start:position] for start in recent]
        # One row can equal the next by chance, so the first subtotal needs a longer block.
        if any(_adds_up(stated, block) for block in blocks if found or len(block) > 1):
            found[int(body.index[position])] = _adds_up(stated, values[:position])
            values[position] = np.nan  # so that a total of several blocks doesn't count it
            starts.append(int(position) + 1)
    has_plain_label = body.loc[list(found)].astype("str").stack().str.fullmatch(LABEL).any()
    return found if len(found) > 1 or has_plain_label else {}  # one "Total Recall" may be chance
