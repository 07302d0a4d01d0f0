"""Draws a figure from its runs, and saves it as PNG and PDF, with its data as CSV."""

from collections.abc import Sequence
from importlib import import_module

from matplotlib.figure import Figure

from lapex import records
from lapex.jobs.harness import Job
from lapex.reporting import style
from lapex.reporting.names import scale_note, title_of
from lapex.reporting.plotted import plotted
from lapex.reporting.user_text import write_csv

DOTS_PER_INCH = 130


def make_figure(job: Job) -> None:
    write(job.output, job.params.stem, job.wildcards.study, [*map(records.read, job.input)])


def write(paths: Sequence[str], stem: str, study: str, runs: list[records.Record]) -> None:
    """Write the PNG, the PDF and the CSV."""
    style.use_style()
    module = import_module(f"lapex.reporting.figures.{stem}")
    has_data = runs or not getattr(module, "READS_RUNS", True)
    figure = module.draw(runs) if has_data else style.message("Not run")
    scale = scale_note([study, *(run.header["scale"] for run in runs)])
    lost = [e["seed"] for run in runs if run.kind == "experiment" for e in run.header["diverged"]]
    note = f" Seeds that diverged, and are left out: {', '.join(map(str, lost))}." * bool(lost)
    save(paths, figure, f"{title_of(stem)}. {scale or 'Reference results.'}{note}")


def save(paths: Sequence[str], figure: Figure, footer: str) -> None:
    figure.text(1, 0, footer, ha="right", va="top", fontsize=8, color="#555555")
    # Without a date in it, a figure that is rebuilt from the same runs is the same file.
    for path, metadata in zip(paths, ({}, {"CreationDate": None}), strict=False):
        with records.atomically(path) as scratch:
            figure.savefig(scratch, dpi=DOTS_PER_INCH, bbox_inches="tight", metadata=metadata)
    write_csv(paths[2], plotted(figure), digits=4)
