"""Writes a table as CSV, Markdown and LaTeX, with the thesis's values beside ours."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

import pandas as pd

from lapex import records
from lapex.pipeline.inputs import Inputs
from lapex.report import latex, layout, thesis_values, user_text
from lapex.report.names import order, scale_note, title_of
from lapex.report.statistics import KEYS
from lapex.report.text_tables import TextTable

COLUMNS = [*KEYS, "value", "low", "high", "runs", "thesis"]
TYPES = dict.fromkeys(KEYS[:-1], "str") | {"step": "Int64", "runs": "Int64"}
TYPES |= dict.fromkeys(["value", "low", "high", "thesis"], "float64")

TableSettings = dict[str, object]
"""For each scale, what a table's `settings` picked from its config."""


class Table(Protocol):
    """What the module of a table defines.

    A table that depends on the config also defines `settings(config)`. Its `gather` then gets a
    second argument, which holds that function's result for each scale.

    A table that is too long for one page of a paper also defines `for_paper(results)`, which
    returns the grids that its LaTeX has.
    """

    TITLE: str
    CAPTION: str
    READS: Inputs
    SCORES: str | None
    """The name of the table's file of per-seed scores, or None if the table reads no runs."""
    gather: Callable[..., pd.DataFrame]
    """Turns the runs into per-seed scores."""
    summarise: Callable[[pd.DataFrame], pd.DataFrame]
    """Turns per-seed scores into a row for each cell."""
    panels: Callable[[pd.DataFrame], list[layout.Panel]]
    """Says how to lay the cells out."""


def gather(table: Table, runs: Sequence[records.Record], settings: TableSettings) -> pd.DataFrame:
    return table.gather(runs, settings) if settings else table.gather(runs)


def read(path: records.PathLike) -> pd.DataFrame:
    missing = {column: [""] for column in COLUMNS[5:]}
    return pd.read_csv(path, dtype=TYPES, keep_default_na=False, na_values=missing)


def build(table: Table, stem: str, per_seed: pd.DataFrame, list_all: bool) -> pd.DataFrame:
    """Build a table's long form, which has one row for each cell."""
    cells = pd.concat([table.summarise(per_seed), divergences(per_seed)])
    return beside_thesis(cells, title_of(stem).split()[1], list_all)


def write(paths: Sequence[str], table: Table, results: pd.DataFrame, folder: str) -> None:
    """Write the CSV, the Markdown and the LaTeX of a table of results/<folder>."""
    records.write_text(paths[0], results.to_csv(index=False, float_format="%.8g"))
    scale = scale_note([folder, *results.scale]) or "Not run at any scale."
    grids = layout.grids(results, table.panels(results))
    for_paper = table.for_paper(results) if hasattr(table, "for_paper") else []
    write_pages(
        paths[1:],
        table.TITLE,
        f"{table.CAPTION} {scale}",
        [layout.text_table(grid) for grid in grids],
        layout.notes(results),
        number=title_of(Path(paths[0]).stem),
        for_paper=[layout.text_table(grid) for grid in for_paper],
    )


def divergences(per_seed: pd.DataFrame) -> pd.DataFrame:
    """One `diverged_seed` row for each divergence, with the seed as the value, and the step."""
    events = per_seed[per_seed.metric == "diverged"]
    return events[KEYS].assign(metric="diverged_seed", value=events.seed)


def beside_thesis(cells: pd.DataFrame, table: str, list_all: bool) -> pd.DataFrame:
    """Add a column with the thesis's values.

    A thesis value with no result of ours gets a row with zero runs and an empty scale. Without
    `list_all`, such rows are kept only if there are no results at all, or if the method diverged.
    """
    thesis = thesis_values.of_table(table).rename(columns={"value": "thesis"})
    cells = cells.reindex(columns=COLUMNS[:-1]).astype({k: TYPES[k] for k in COLUMNS[:-1]})
    results = cells.merge(thesis, "outer", on=KEYS[1:]).fillna({"scale": ""})

    row = ["problem", "method", "utility"]
    diverged = cells[cells.metric == "diverged_seed"].groupby(row).scale.first()
    lacking = results.scale == ""
    results.loc[lacking, "runs"] = 0
    results.loc[lacking, "scale"] = [
        diverged.get(tuple(key), "") for key in results[lacking][row].values
    ]
    if len(cells) and not list_all:
        results = results[results.scale != ""]
    results = results.assign(order=list(map(order, results.method, results.utility)))
    return results.sort_values(["scale", "problem", "order", "metric", "step"])[COLUMNS]


def write_pages(
    paths: Sequence[str],
    title: str,
    caption: str,
    panels: list[TextTable],
    notes: Sequence[str] = (),
    number: str = "",
    for_paper: list[TextTable] | None = None,
) -> None:
    """Write the Markdown and then the LaTeX form of a table whose cells are all text.

    Only the Markdown has the `number`, such as Table 3.1, since LaTeX numbers its own floats.
    `for_paper` is the part of the table that the LaTeX has, if not all of it.
    """
    md = user_text.markdown
    markdown = [f"# {md(f'{number}: {title}' if number else title)}", md(caption)]
    for panel in panels:
        markdown += [f"## {md(panel.title)}", panel.markdown()]
    records.write_text(paths[0], "\n\n".join([*markdown, *map(md, notes)]) + "\n")
    source = latex.table(Path(paths[1]).stem, f"{title}. {caption}", for_paper or panels, notes)
    records.write_text(paths[1], source)
