"""Arranges a long-form table, which has one row per cell, into the grids that readers see."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pandas as pd

from lapex.metrics.mixing import convergence_warning
from lapex.report.best import best_value
from lapex.report.names import explorer_label, label, option_order, order, problem_order
from lapex.report.text_tables import THESIS, Cell, TextTable

NOT_RUN = "not run"
FROM_REFERENCE = "reference"
"""In a table's column `source`, marks a row that was taken from the committed reference."""
LARGEST_WRITTEN_OUT = 1e12


@dataclass(frozen=True)
class Column:
    heading: str
    metric: str
    step: int | None = None
    digits: int = 1
    marks_ties: bool = False
    """For an excess over the best row: whether a star marks the intervals that include zero."""
    is_final: bool = False
    """Whether it is the result at the end of a run, which a narrow screen shows first."""


@dataclass(frozen=True)
class Panel:
    """One problem's results, with a row per method. If `problem` is None, rows are problems."""

    title: str
    problem: str | None
    columns: list[Column]
    is_ranked: bool = False
    """Whether the rows are sorted by the first column, lowest first."""
    explorer: tuple[str, str] | None = None
    """If rows are problems: the one method and utility whose results the panel has, if any."""


class Grid(NamedTuple):
    title: str
    headings: list[str]
    rows: list[tuple[str, str, list[Cell]]]
    """Each row's label, number of runs, and cells."""
    final_column: int | None = None


def step_columns(results: pd.DataFrame, metric: str, digits: int = 1) -> list[Column]:
    steps = sorted(results.step[results.metric == metric].dropna().unique())
    return [Column(f"{step:,}", metric, step, digits, is_final=step == steps[-1]) for step in steps]


def with_reference(results: pd.DataFrame, reference: pd.DataFrame) -> pd.DataFrame:
    """Add each cell's reference value and interval, from the largest scale that has the cell."""
    keys = ["problem", "method", "utility", "metric", "step"]
    reference = reference[reference.runs > 0].sort_values("scale")  # laptop, then thesis
    reference = reference.drop_duplicates(keys, keep="last")
    reference = reference[[*keys, "scale", "value", "low", "high"]]
    return results.merge(reference, "left", on=keys, suffixes=("", "_reference"))


def _cell(row: Any, column: Column, best: float | None) -> Cell:
    digits = column.digits

    def number(value: float) -> str:
        form = f"z,.{digits}f" if abs(value) < LARGEST_WRITTEN_OUT else ".2e"
        return "" if pd.isna(value) else format(value, form).replace("-", "−")

    def span(low: float, high: float) -> str:
        return f"[{number(low)}, {number(high)}]" if low < high else ""  # none if all seeds agree

    reference = ""
    if pd.notna(getattr(row, "value_reference", None)):  # see `with_reference`
        reference = f"{number(row.value_reference)} {span(row.low_reference, row.high_reference)}"
        if row.scale_reference != row.scale:
            reference = f"({row.scale_reference}) {reference}"
    absent = "diverged" if pd.notna(row.scale) and row.scale else NOT_RUN
    value, is_best = number(row.value) or absent, round(row.value, digits) == best
    if column.marks_ties and row.low <= 0 <= row.high:
        value += "*"
    return Cell(value, span(row.low, row.high), number(row.thesis), reference, is_best)


def _best(rows: list[Any], column: Column, panel: Panel) -> float | None:
    """The column's best value as it is printed. Rows that are problems don't compete."""
    values = [round(row.value, column.digits) for row in rows if row and pd.notna(row.value)]
    metrics = [other.metric for other in panel.columns]
    return best_value(column.metric, values, metrics) if panel.problem else None


def side_by_side(
    results: pd.DataFrame, title: str, columns: list[tuple[str, Column]]
) -> list[Grid]:
    """Make grids whose columns are of different problems. Each column comes after its problem."""
    parts, renamed = [], []
    for problem, column in columns:
        metric = f"{column.metric} on {problem}"
        cells = results[(results.problem == problem) & (results.metric == column.metric)]
        parts.append(cells.assign(problem=title, metric=metric))
        renamed.append(replace(column, metric=metric))
    return grids(pd.concat(parts), [Panel(title, title, renamed)])


def grids(results: pd.DataFrame, panels: list[Panel]) -> list[Grid]:
    """Make one grid for each panel and scale. Empty columns and empty grids are left out."""
    scales = [scale for scale in results.scale.unique() if scale] or [""]
    found = []
    for scale in scales:
        for panel in panels:
            part = results[results.scale.isin([scale, ""])].sort_values("scale", kind="stable")
            part = part[part.problem == panel.problem] if panel.problem else part
            if panel.explorer:
                method, utility = panel.explorer
                part = part[(part.method == method) & (part.utility == utility)]
            title = panel.title + (f" ({scale} scale)" if len(scales) > 1 else "")
            if (grid := _grid(title, part, panel)).headings:
                found.append(grid)
    return found


def _row_order(problem: str, method: str, utility: str) -> tuple[object, ...]:
    return order(method, utility), option_order(utility), problem_order(problem)


def _range_of(counts: list[int]) -> str:
    if not counts:
        return ""
    fewest, most = min(counts), max(counts)
    return f"{fewest}–{most}" if fewest < most else str(most)


def _grid(title: str, results: pd.DataFrame, panel: Panel) -> Grid:
    by_row: dict[tuple[str, str, str], dict[tuple[str, int | None], Any]] = {}
    for row in results.itertuples():
        place = row.metric, None if pd.isna(row.step) else row.step
        by_row.setdefault((row.problem, row.method, row.utility), {})[place] = row
    columns = [c for c in panel.columns if any((c.metric, c.step) in r for r in by_row.values())]
    bests = [_best([r.get((c.metric, c.step)) for r in by_row.values()], c, panel) for c in columns]
    rows = []
    listed = sorted(by_row.items(), key=lambda item: _row_order(*item[0]))
    if panel.is_ranked and columns:
        first = columns[0].metric, columns[0].step
        listed.sort(key=lambda item: getattr(item[1].get(first), "value", math.inf))
    for (problem, *explorer), by_column in listed:
        found = [by_column.get((column.metric, column.step)) for column in columns]
        counts = [row.runs for row in found if row and pd.notna(row.runs)]
        if any(found):
            cells = [
                _cell(row, column, best) if row else Cell()
                for row, column, best in zip(found, columns, bests, strict=True)
            ]
            name = explorer_label(*explorer) if panel.problem else label(problem)
            if explorer[1] and not (panel.problem or panel.explorer):
                name += f" · {label(explorer[1])}"
            if any(getattr(row, "source", "") == FROM_REFERENCE for row in found):
                name += f" ({FROM_REFERENCE})"
            rows.append((name, _range_of(counts), cells))
    final = max((place for place, column in enumerate(columns) if column.is_final), default=None)
    return Grid(title, [column.heading for column in columns], rows, final)


def mixing_notes(results: pd.DataFrame) -> list[str]:
    worst, lines = results[results.metric.isin(["r_hat_worst", "ess_worst"])], []
    for (_, problem, *entry), rows in worst.groupby(["scale", "problem", "method", "utility"]):
        metrics = rows.metric.str.removesuffix("_worst")
        reason = convergence_warning(dict(zip(metrics, rows.value, strict=True)))
        verdict = f"hasn't mixed: {reason}. Take its results as rough" if reason else "has mixed"
        lines.append(f"{explorer_label(*entry)} on {label(problem)} {verdict}.")
    return lines


def notes(results: pd.DataFrame) -> list[str]:
    joined = []
    if "source" in results:
        joined = [
            f"Rows marked ({FROM_REFERENCE}) are the committed runs. They have this call's "
            "settings, and weren't trained again."
        ]
    diverged = [
        f"{explorer_label(row.method, row.utility)} on {label(row.problem)}: seed "
        f"{row.value:.0f} diverged{'' if pd.isna(row.step) else f' at step {row.step:,}'}, and is "
        "missing from the cells that it didn't reach."
        for row in results[results.metric == "diverged_seed"].itertuples()
    ]
    return joined + mixing_notes(results) + diverged


def text_table(grid: Grid) -> TextTable:
    """The thesis's values, if there are any, get a column beside ours."""
    names, runs, cells = zip(*grid.rows, strict=True)
    headings, columns = [""], [[Cell(name) for name in names]]
    if any(runs):
        headings.append("Runs")
        columns.append([Cell(count) for count in runs])
    for heading, column in zip(grid.headings, zip(*cells, strict=True), strict=True):
        headings.append(heading)
        columns.append(list(column))
        if any(cell.thesis for cell in column):
            headings.append(THESIS)
            columns.append([Cell(cell.thesis) for cell in column])
    rows = [list(row) for row in zip(*columns, strict=True)]
    return TextTable(grid.title, headings, rows, is_numeric=True)
