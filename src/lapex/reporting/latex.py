"""Lays a table out as one LaTeX float that spans both columns of a paper.

Sizes are estimated from the number of characters. A panel that is too wide continues below itself,
with its row labels repeated, so that its type needn't shrink. Only a table that is longer than a
page continues in a second float.
"""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from lapex.reporting.layout import BEST, THESIS
from lapex.reporting.user_text import latex

WIDTH, PAGE_LINES = 122, 56
"""In characters and lines of the table's type, on the page of a two-column article."""
GAP, LONGEST_UNWRAPPED = 2, 50
EMS_PER_CHARACTER = 0.45
CAPTION_CHARACTERS_PER_LINE = 85
"""The caption's type is larger, so this counts lines of the table's height."""
INTERVAL = re.compile(r" \[[−+\d.,]+, [−+\d.,]+\]$")
INTERVAL_SIZE = 0.8
"""The width of an interval's characters, relative to the others'."""

PREAMBLE = r"% Needs \usepackage{graphicx}. It has booktabs' rules if that package is loaded."
RULES = "".join(rf"\providecommand{{\{rule}rule}}{{\hline}}" for rule in ("top", "mid", "bottom"))
SHRINK_IF_TOO_WIDE = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"


class Block(NamedTuple):
    """One `tabular`, with an estimate of its height in lines."""

    source: list[str]
    height: float


def _length(text: str) -> float:
    return len(text) - (1 - INTERVAL_SIZE) * sum(map(len, INTERVAL.findall(text)))


def _cell(text: str, is_best: bool) -> str:
    value = INTERVAL.sub("", text)
    interval = text.removeprefix(value).strip()
    source = rf"\textbf{{{latex(value)}}}" if is_best else latex(value)
    return source + (rf" {{\scriptsize {latex(interval)}}}" if interval else "")


def _column_groups(frame: pd.DataFrame, widths: list[float]) -> list[list[int]]:
    """The columns of each block. Every block has the labels, and a thesis value stays by ours."""
    units: list[list[int]] = []
    for index in range(1, frame.shape[1]):
        if frame.columns[index] == THESIS:
            units[-1].append(index)
        else:
            units.append([index])
    groups = [[0]]
    for unit in units:
        if len(groups[-1]) > 1 and sum(widths[i] + GAP for i in groups[-1] + unit) > WIDTH:
            groups.append([0])
        groups[-1] += unit
    return groups


def _blocks(heading: str, frame: pd.DataFrame) -> Iterator[Block]:
    is_numeric, best = BEST in frame.attrs, frame.attrs.get(BEST, ())
    if "Runs" in frame.columns[1:2] and frame.iloc[:, 1].nunique() == 1:
        heading += f" (runs: {frame.iloc[0, 1]})"
        frame, best = frame.drop(columns="Runs"), {(row, column - 1) for row, column in best}
    texts = [list(frame), *frame.astype(str).to_numpy().tolist()]
    natural = [max(map(_length, column)) for column in zip(*texts, strict=True)]
    widths = [min(width, LONGEST_UNWRAPPED) for width in natural]
    for number, columns in enumerate(_column_groups(frame, widths)):
        wrapped = [index for index in columns if natural[index] > widths[index]]
        spare = WIDTH - sum(widths[index] + GAP for index in columns)
        room = LONGEST_UNWRAPPED + max(spare, 0) / max(len(wrapped), 1)
        paragraph = f"p{{{room * EMS_PER_CHARACTER:.1f}em}}"
        formats = [paragraph if i in wrapped else "r" if i and is_numeric else "l" for i in columns]
        rows = [
            # The braces keep LaTeX from reading a label's [ or * as part of the line break.
            "{}" * cells[0].startswith(("[", "*"))
            + " & ".join(_cell(cells[i], (row - 1, i) in best) for i in columns)
            + r" \\"
            for row, cells in enumerate(texts)
        ]
        title = latex(heading) + ", continued" * bool(number)
        lines = sum(max([1, *(math.ceil(len(c[i]) / room) for i in wrapped)]) for c in texts)
        source = [
            rf"\textit{{{title}}}\par\nobreak",
            SHRINK_IF_TOO_WIDE,
            rf"\begin{{tabular}}{{@{{}}{''.join(formats)}@{{}}}}",
            *[r"\toprule", rows[0], r"\midrule", *rows[1:], r"\bottomrule"],
            r"\end{tabular}}\par\smallskip",
        ]
        yield Block(source, lines + 2.5)


def table(
    name: str, caption: str, panels: Sequence[tuple[str, pd.DataFrame]], notes: Sequence[str]
) -> str:
    """The float, whose label is `tab:<name>`. The notes go under the last panel."""
    if any(frame.attrs.get(BEST) for _, frame in panels):
        caption += " Bold marks a column's best mean, whose lead may be within chance."
    blocks = [block for heading, frame in panels for block in _blocks(heading, frame)]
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
