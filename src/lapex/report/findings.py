"""Writes the table, the verdict and the page of a study of a user's own problem."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.figure import Figure
from tabulate import tabulate

from lapex import records
from lapex.report import figure_files, html, layout, table_files
from lapex.report.names import SCALE_NOTES
from lapex.report.statistics import summarise
from lapex.report.user_text import write_csv


class Findings(NamedTuple):
    title: str
    verdicts: list[str]
    caption: str
    results: pd.DataFrame
    """One row for each cell of the table, as `long_form` returns."""
    panels: list[layout.Panel]
    main_panels: list[layout.Panel] | None = None
    """The panels that the console shows, if not all of them."""


class Picture(NamedTuple):
    title: str
    caption: str
    figure: Figure


class Details(NamedTuple):
    """The last section of the page, with notes on the method and a list of files."""

    heading: str
    notes: list[str]
    files: dict[str, str]
    """A description of each of the study's other output files, by path."""
    warnings: Sequence[str] = ()
    """What may make the results misleading. It stands beside the verdict."""


def long_form(scores: pd.DataFrame, test_share: float = 0) -> pd.DataFrame:
    cells = pd.concat([summarise(scores, test_share), table_files.divergences(scores)])
    return cells.reindex(columns=table_files.COLUMNS).astype(table_files.TYPES)


def digits_for(values: pd.Series) -> int:
    """The number of decimals that shows the smallest value to three significant figures."""
    sizes = values.abs()[values.abs() > 0]
    return 2 if sizes.empty else max(0, 2 - int(f"{sizes.min():e}".partition("e")[2]))


def _scale_note(scale: str) -> str:
    return SCALE_NOTES["smoke"] if scale == "smoke" else ""


def write_table(paths: Sequence[str], findings: Findings, scale: str) -> None:
    """Write the CSV, the Markdown and the LaTeX."""
    title, verdicts, caption, results, panels, _ = findings
    write_csv(paths[0], results)
    tables = [layout.text_table(grid) for grid in layout.grids(results, panels)]
    caption, notes = f"{caption} {_scale_note(scale)}".strip(), verdicts + layout.notes(results)
    table_files.write_pages(paths[1:], title, caption, tables, notes)


def verdict_text(findings: Findings, scale: str) -> str:
    lines = [*findings.verdicts, *layout.mixing_notes(findings.results), _scale_note(scale)]
    return "\n".join(lines).strip() + "\n"


def summary_text(findings: Findings, scale: str) -> str:
    """The table's means and the verdict, for the console."""
    parts = []
    for grid in layout.grids(findings.results, findings.main_panels or findings.panels):
        rows = [[name, *(cell.value for cell in cells)] for name, _, cells in grid.rows]
        alignments = ["left", *["right"] * len(grid.headings)]
        table = tabulate(rows, ["", *grid.headings], colalign=alignments, disable_numparse=True)
        parts.append(f"{grid.title}\n{table}")
    return "\n\n".join([*parts, verdict_text(findings, scale)])


def save_pictures(paths: Sequence[str], pictures: list[Picture], scale: str) -> list[Any]:
    """Save each picture to its three `paths` (PNG, PDF, CSV), and return them for `page`."""
    saved = []
    for index, picture in enumerate(pictures):
        figure_files.save(paths[3 * index : 3 * index + 3], picture.figure, _scale_note(scale))
        saved.append(picture._asdict() | {"image": html.image(Path(paths[3 * index]))})
    return saved


def page(
    findings: Findings,
    runs: list[records.Record],
    pictures: list[Any],
    details: Details,
    table: str,
    command: str,
    scale: str,
) -> str:
    """Render the HTML page. `table` is the path of the CSV, and `command` repeats the study."""
    return html.render(
        "findings.html",
        findings=findings,
        grids=layout.grids(findings.results, findings.panels),
        divergences=layout.notes(findings.results),
        csv=html.download(Path(table)),
        scale_note=_scale_note(scale),
        provenance=html.provenance([run.header for run in runs]),
        pictures=pictures,
        details=details,
        command=command,
    )
