"""Draws a figure from its runs, names its scale, and saves it as PNG and PDF."""

from importlib import import_module

from lapex import records
from lapex.jobs.harness import Job
from lapex.reporting import style
from lapex.reporting.names import scale_note, title_of

DOTS_PER_INCH = 130


def make_figure(job: Job) -> None:
    style.use_style()
    module = import_module(f"lapex.reporting.figures.{job.params.stem}")
    runs = [records.read(path) for path in job.input]
    if runs or not getattr(module, "READS_RUNS", True):
        figure = module.draw(runs)
    else:
        figure = style.message("Not run")
    scale = scale_note([job.wildcards.study, *(run.header["scale"] for run in runs)])
    footer = f"{title_of(job.params.stem)}. {scale or 'Reference results.'}"
    figure.text(1, 0, footer, ha="right", va="top", fontsize=8, color="#555555")
    # Without a date in it, a figure that is rebuilt from the same runs is the same file.
    for path, metadata in zip(job.output, ({}, {"CreationDate": None}), strict=True):
        with records.atomically(path) as scratch:
            figure.savefig(scratch, dpi=DOTS_PER_INCH, bbox_inches="tight", metadata=metadata)
