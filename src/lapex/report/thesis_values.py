"""The values in the thesis's tables. They are shown beside ours, and feed no result."""

from importlib.resources import files

import pandas as pd

from lapex.report.answers import explorer_names


def of_table(number: str) -> pd.DataFrame:
    """A row for each cell of the table with this number, such as "3.1"."""
    with files("lapex.report").joinpath("thesis_values.csv").open() as file:
        cells = pd.read_csv(file, dtype={"table": str, "step": "Int64"})
    cells = cells[cells.table == number].drop(columns="table")
    return cells.fillna({"method": "", "utility": ""})


def final(number: str, problem: str, metric: str) -> pd.Series:
    """One column of a table at its last step, indexed by an explorer's or a method's name."""
    cells = of_table(number)
    cells = cells[(cells.problem == problem) & (cells.metric == metric)]
    cells = cells[cells.step.isna() | (cells.step == cells.step.max())]
    return cells.value.set_axis(explorer_names(cells))
