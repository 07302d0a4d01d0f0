"""Lays a table out as one LaTeX float that spans both columns of a paper.

Sizes are estimated from the number of characters. A panel that is too wide continues below itself,
with its row labels repeated, so that its type needn't shrink. Only a table that is longer than a
page continues in a second float.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lapex.report.text_tables import THESIS, Cell, TextTable
from lapex.report.user_text import latex

WIDTH, PAGE_LINES = 122, 56
"""In characters and lines of the table's type, on the page of a two-column article."""
GAP, LONGEST_UNWRAPPED = 2, 50
EMS_PER_CHARACTER = 0.45
CAPTION_CHARACTERS_PER_LINE = 85
"""The caption's type is larger, so this counts lines of the table's height."""
INTERVAL_SIZE = 0.8
"""The width of an interval's characters, relative to the others'."""

PREAMBLE = r"% Needs \usepackage{graphicx}. It has booktabs' rules if that package is loaded."
RULES = "".join(rf"\providecommand{{\{rule}rule}}{{\hline}}" for rule in ("top", "mid", "bottom"))
SHRINK_IF_TOO_WIDE = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"


class Block(NamedTuple):
    """One `tabular`, with an estimate of its height in lines."""

    source: list[str]
    height: float


def _length(cell: Cell) -> float:
    small_characters = len(f" {cell.interval}") if cell.interval else 0
    return len(str(cell)) - (1 - INTERVAL_SIZE) * small_characters


def _cell(cell: Cell) -> str:
    source = rf"\textbf{{{latex(cell.value)}}}" if cell.is_best else latex(cell.value)
    return source + (rf" {{\scriptsize {latex(cell.interval)}}}" if cell.interval else "")


def _row(cells: list[Cell]) -> str:
    source = " & ".join(map(_cell, cells)) + r" \\"
    # The braces keep LaTeX from reading a label's [ or * as part of the line break before it.
    return "{}" + source if cells[0].value.startswith(("[", "*")) else source


def _with_runs_in_title(table: TextTable) -> TextTable:
    """If every row has the same number of runs, the title says so in place of a column."""
    if table.headings[1:2] != ["Runs"] or len({row[1] for row in table.rows}) != 1:
        return table
    return table._replace(
        title=f"{table.title} (runs: {table.rows[0][1]})",
        headings=[table.headings[0], *table.headings[2:]],
        rows=[[row[0], *row[2:]] for row in table.rows],
    )


def _column_groups(headings: list[str], widths: list[float]) -> list[list[int]]:
    """The columns of each block. Every block has the labels, and a thesis value stays by ours."""
    units: list[list[int]] = []
    for index in range(1, len(headings)):
        if headings[index] == THESIS:
            units[-1].append(index)
        else:
            units.append([index])
    groups = [[0]]
    for unit in units:
        if len(groups[-1]) > 1 and sum(widths[i] + GAP for i in groups[-1] + unit) > WIDTH:
            groups.append([0])
        groups[-1] += unit
    return groups


def _blocks(table: TextTable) -> Iterator[Block]:
    table = _with_runs_in_title(table)
    cells = [[Cell(heading) for heading in table.headings], *table.rows]
    natural = [max(map(_length, column)) for column in zip(*cells, strict=True)]
    widths = [min(width, LONGEST_UNWRAPPED) for width in natural]
    for number, columns in enumerate(_column_groups(table.headings, widths)):
        wrapped = [index for index in columns if natural[index] > widths[index]]
        spare = WIDTH - sum(widths[index] + GAP for index in columns)
        room = LONGEST_UNWRAPPED + max(spare, 0) / max(len(wrapped), 1)
        formats = []
        for index in columns:
            if index in wrapped:
                formats.append(f"p{{{room * EMS_PER_CHARACTER:.1f}em}}")
            else:
                formats.append("r" if index and table.is_numeric else "l")
        rows = [_row([row[index] for index in columns]) for row in cells]
        title = latex(f"{table.title}, continued" if number else table.title)
        longest = (max((len(str(row[index])) for index in wrapped), default=1) for row in cells)
        lines = sum(max(1, math.ceil(length / room)) for length in longest)
        source = [
            rf"\textit{{{title}}}\par\nobreak",
            SHRINK_IF_TOO_WIDE,
            rf"\begin{{tabular}}{{@{{}}{''.join(formats)}@{{}}}}",
            *[r"\toprule", rows[0], r"\midrule", *rows[1:], r"\bottomrule"],
            r"\end{tabular}}\par\smallskip",
        ]
        yield Block(source, lines + 2.5)


def table(name: str, caption: str, panels: Sequence[TextTable], notes: Sequence[str]) -> str:
    """The float, whose label is `tab:<name>`. The notes go under the last panel."""
    if any(cell.is_best for panel in panels for row in panel.rows for cell in row):
        caption += " Bold marks a column's best mean, whose lead may be within chance."
    blocks = [block for panel in panels for block in _blocks(panel)]
    if notes:
        text = " ".join(notes)
        blocks.append(Block([rf"\parbox{{\linewidth}}{{{latex(text)}}}"], len(text) / WIDTH + 1))
    pages: list[list[str]] = [[rf"\caption{{{latex(caption)}}}\label{{tab:{name}}}"]]
    filled = len(caption) / CAPTION_CHARACTERS_PER_LINE + 1
    for index, block in enumerate(blocks):
        if index and filled + block.height > PAGE_LINES:
            pages.append([rf"Table~\ref{{tab:{name}}}, continued.\par\smallskip"])
            filled = 2
        pages[-1] += block.source
        filled += block.height
    lines = [PREAMBLE]
    for first, *rest in pages:
        settings = r"\smallskip\footnotesize\setlength{\tabcolsep}{3.5pt}" + RULES
        lines += [r"\begin{table*}[tp]\centering", first, settings, *rest, r"\end{table*}"]
    return "\n".join(lines) + "\n"
