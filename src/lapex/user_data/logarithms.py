"""Takes the logarithm of the columns that `log=` names."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lapex.support.errors import LapexError


def logarithm(column: pd.Series) -> pd.Series:
    """Gaps stay gaps. An error names a row by the column's index."""
    if column.dtype.kind not in "iuf" and column.count():
        raise LapexError(f"log= needs numbers, and '{column.name}' holds something else.")
    numbers = column.astype(np.float64)
    if len(faults := numbers[numbers <= 0]):
        raise LapexError(
            f"log= needs positive numbers, and '{column.name}' holds {faults.iloc[0]:g} in row "
            f"{faults.index[0]}. Cells like this: {len(faults):,}."
        )
    return pd.Series(np.log(numbers))


def of_columns(table: pd.DataFrame, is_logged: Sequence[bool] | np.ndarray) -> pd.DataFrame:
    result = table.copy(deep=False)
    for position in np.flatnonzero(is_logged):
        result.isetitem(position, logarithm(table.iloc[:, position]))
    return result
