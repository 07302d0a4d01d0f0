"""What both studies write: a table in three formats, figures, a verdict and a page."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from lapex import records
from lapex.jobs.harness import Job
from lapex.reporting import figure_files, html, layout, table_files
from lapex.reporting.names import SCALE_NOTES
from lapex.reporting.statistics import summarise
from lapex.reporting.user_text import write_csv


class Findings(NamedTuple):
    title: str
    verdicts: list[str]
    caption: str
    results: pd.DataFrame
    """In long form, from `long_form`."""
    panels: list[layout.Panel]


class Picture(NamedTuple):
    title: str
    caption: str
    figure: Figure


def long_form(scores: pd.DataFrame, inflation: float = 1.0) -> pd.DataFrame:
    cells = pd.concat([summarise(scores, inflation), table_files.divergences(scores)])
    return cells.reindex(columns=table_files.COLUMNS).astype(table_files.TYPES)


def in_words(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def digits_for(values: pd.Series) -> int:
    """Decimals that show three significant figures of the smallest."""
    sizes = values.abs()[values.abs() > 0]
    return 2 if sizes.empty else max(0, 2 - int(f"{sizes.min():e}".partition("e")[2]))


def _scale_note(job: Job) -> str:
    return SCALE_NOTES["smoke"] if job.params.scale == "smoke" else ""


def write_table(job: Job, findings: Findings) -> None:
    title, verdicts, caption, results, panels = findings
    write_csv(job.output.table[0], results)
    frames = [(grid.title, layout.frame(grid)) for grid in layout.grids(results, panels)]
    caption, notes = f"{caption} {_scale_note(job)}".strip(), verdicts + layout.notes(results)
    table_files.write_pages(job.output.table[1:], title, caption, frames, notes)
    records.write_text(
        job.output.verdict,
        "\n".join([*verdicts, *layout.mixing_notes(results), _scale_note(job)]).strip() + "\n",
    )


def write_report(
    job: Job,
    findings: Findings,
    pictures: Sequence[Picture],
    runs: list[records.Record],
    **more: Any,
) -> None:
    images = []
    for index, picture in enumerate(pictures):
        paths = job.output.figures[3 * index : 3 * index + 3]
        figure_files.save(paths, picture.figure, _scale_note(job))
        images.append(picture._asdict() | {"image": html.image(Path(paths[0]))})
    page = html.render(
        "own_study.html",
        findings=findings,
        grids=layout.grids(findings.results, findings.panels),
        divergences=layout.notes(findings.results),
        csv=html.download(Path(job.input.table)),
        pictures=images,
        scale_note=_scale_note(job),
        command=job.params.command,
        provenance=html.provenance([run.header for run in runs]),
        **more,
    )
    records.write_text(job.output.page, page)
