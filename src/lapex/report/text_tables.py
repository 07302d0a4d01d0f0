"""A table whose numbers have been formatted, as the Markdown, the LaTeX and the page take it."""

from typing import NamedTuple

from tabulate import tabulate

THESIS = "thesis"
"""The heading of a column of the thesis's values. It belongs with the column before it."""


class Cell(NamedTuple):
    value: str = ""
    interval: str = ""
    thesis: str = ""
    reference: str = ""
    is_best: bool = False

    def __str__(self) -> str:
        return f"{self.value} {self.interval}".strip()


class TextTable(NamedTuple):
    title: str
    headings: list[str]
    rows: list[list[Cell]]
    is_numeric: bool = False
    """Whether the columns after the first hold numbers, which LaTeX aligns on the right."""

    def markdown(self) -> str:
        texts = [[str(cell) for cell in row] for row in self.rows]
        return tabulate(texts, self.headings, "pipe", disable_numparse=True)
