"""The rows of a grid of cells, as the search for its header and its footer looks at them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from lapex.user_data.tables.columns import is_word


class Row(NamedTuple):
    number: int
    cells: list[str]
    filled: list[str]
    """The cells that aren't empty."""

    def at(self, columns: list[int]) -> list[str]:
        """The filled cells in these columns."""
        return [self.cells[i] for i in columns if i < len(self.cells) and self.cells[i]]

    def has_word_at(self, columns: list[int]) -> bool:
        return any(map(is_word, self.at(columns)))


def rows_of(grid: pd.DataFrame) -> list[Row]:
    rows = []
    for number, values in zip(grid.index, grid.to_numpy(), strict=True):
        cells = [str(value) for value in values if pd.notna(value)]
        rows.append(Row(number, cells, [cell for cell in cells if cell]))
    return rows


def lower_half(rows: list[Row]) -> list[Row]:
    """These are taken for data, since titles and headers stand at the top."""
    return rows[len(rows) // 2 :]


def where(grid: pd.DataFrame, mask: pd.Series | np.ndarray) -> pd.DataFrame:
    """Select rows. Arrow copies every column for that, even if no row is selected."""
    return grid[mask] if mask.any() else grid[:0]
