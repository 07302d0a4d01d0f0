"""Writes a table as CSV, Markdown and LaTeX, with the thesis's values beside ours."""

from collections.abc import Sequence
from importlib import import_module
from importlib.resources import files
from types import ModuleType
from typing import Any

import pandas as pd

from lapex import records
from lapex.jobs.harness import Job
from lapex.reporting import layout, scores, user_text
from lapex.reporting.names import order, scale_note, title_of
from lapex.reporting.statistics import KEYS

COLUMNS = [*KEYS, "value", "low", "high", "runs", "thesis"]
TYPES = dict.fromkeys(KEYS[:-1], "str") | {"step": "Int64", "runs": "Int64"}
TYPES |= dict.fromkeys(["value", "low", "high", "thesis"], "float64")


def table_module(stem: str) -> ModuleType:
    return import_module(f"lapex.reporting.tables.{stem}")


def read(path: records.PathLike) -> pd.DataFrame:
    missing = {column: [""] for column in COLUMNS[5:]}
    return pd.read_csv(path, dtype=TYPES, keep_default_na=False, na_values=missing)


def make_table(job: Job) -> None:
    source = scores.read(job.input[0]) if job.input else job.params.steps
    study = job.wildcards.study
    write(job.output, job.params.stem, study, source, list_all=study == "reference")


def build(stem: str, source: Any, list_all: bool) -> pd.DataFrame:
    """A table's long form, from per-seed scores or, for Table 4.1, from numbers of steps."""
    cells = table_module(stem).summarise(source)
    if isinstance(source, pd.DataFrame):
        cells = pd.concat([cells, divergences(source)])
    return beside_thesis(cells, title_of(stem).split()[1], list_all)


def write(paths: Sequence[str], stem: str, study: str, source: Any, list_all: bool) -> None:
    """Write the CSV, the Markdown and the LaTeX."""
    module, results = table_module(stem), build(stem, source, list_all)
    records.write_text(paths[0], results.to_csv(index=False, float_format="%.8g"))
    scale = scale_note([study, *results.scale]) or "Not run at any scale."
    write_pages(
        paths[1:],
        f"{title_of(stem)}: {module.TITLE}",
        f"{module.CAPTION} {scale}",
        [
            (grid.title, layout.frame(grid))
            for grid in layout.grids(results, module.panels(results))
        ],
        layout.notes(results),
    )


def divergences(per_seed: pd.DataFrame) -> pd.DataFrame:
    """A `diverged_seed` row has the seed for its value, and the step at which it diverged."""
    events = per_seed[per_seed.metric == "diverged"]
    return events[KEYS].assign(metric="diverged_seed", value=events.seed)


def beside_thesis(cells: pd.DataFrame, table: str, list_all: bool) -> pd.DataFrame:
    """Add the thesis's values. Those without one of ours get a row of no runs and no scale.

    A narrowed study lists such rows only where it has nothing else, or where seeds diverged.
    """
    with files("lapex.reporting").joinpath("thesis_values.csv").open() as file:
        thesis = pd.read_csv(file, dtype={"table": str, "step": "Int64"})
    thesis = thesis[thesis.table == table].fillna({"method": "", "utility": ""})
    thesis = thesis.drop(columns="table").rename(columns={"value": "thesis"})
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
    panels: list[tuple[str, pd.DataFrame]],
    notes: Sequence[str] = (),
) -> None:
    """Write the Markdown and then the LaTeX form of a table whose cells are all text."""
    md, tex = user_text.markdown, user_text.latex
    markdown = [f"# {md(title)}", md(caption)]
    latex = [r"% Needs \usepackage{booktabs} and \usepackage{adjustbox}."]
    for heading, frame in panels:
        markdown += [f"## {md(heading)}", frame.to_markdown(index=False, disable_numparse=True)]
        lines = [" & ".join(map(tex, cells)) + r" \\" for cells in [frame, *frame.values]]
        latex += [
            r"\begin{table}\centering",
            rf"\caption{{{tex(f'{title}. {heading}. {caption}')}}}",
            r"\begin{adjustbox}{max width=\linewidth}",
            rf"\begin{{tabular}}{{l{'r' * (frame.shape[1] - 1)}}}",
            *[r"\toprule", lines[0], r"\midrule", *lines[1:], r"\bottomrule"],
            r"\end{tabular}\end{adjustbox}\end{table}",
        ]
    records.write_text(paths[0], "\n\n".join([*markdown, *map(md, notes)]) + "\n")
    records.write_text(paths[1], "\n".join([*latex, *map(tex, notes)]) + "\n")
