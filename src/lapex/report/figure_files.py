"""Draws a figure from its runs, and saves it as PNG and PDF, with its data as CSV."""

import textwrap
from collections.abc import Callable, Sequence
from io import BytesIO
from pathlib import Path
from typing import Protocol

from matplotlib.figure import Figure
from PIL import Image

from lapex import records
from lapex.pipeline.inputs import Inputs, no_runs
from lapex.records import Record
from lapex.report import style
from lapex.report.names import scale_note, title_of
from lapex.report.plotted import plotted
from lapex.report.user_text import write_csv

DOTS_PER_INCH = 200


class FigureModule(Protocol):
    """What the module of a figure defines.

    One that only illustrates an idea may set `IS_ILLUSTRATION`, and then has no footer.
    """

    TITLE: str
    CAPTION: str
    READS: Inputs
    draw: Callable[[list[Record]], Figure]


def write(paths: Sequence[str], module: FigureModule, runs: list[Record], folder: str) -> None:
    """Write the PNG, the PDF and the CSV of a figure of figures/<folder>."""
    style.use_style()
    try:
        if not runs and module.READS is not no_runs:
            raise style.NothingToDraw("Not run")
        figure = module.draw(runs)
    except style.NothingToDraw as reason:
        figure = Figure((style.WIDTH, 0.7))
        figure.text(0.5, 0.5, str(reason), ha="center", va="center", fontsize=10, color="#555555")
    scale = scale_note([folder, *(run.header["scale"] for run in runs)])
    experiments = [run for run in runs if run.kind == "experiment"]
    diverged = [event["seed"] for run in experiments for event in run.header["diverged"]]
    seeds = ", ".join(map(str, diverged))
    note = f" Seeds that diverged, and are left out: {seeds}." if diverged else ""
    footer = f"{title_of(Path(paths[0]).stem)}. {scale or 'Reference results.'}{note}"
    is_bare = getattr(module, "IS_ILLUSTRATION", False) and folder != "smoke"
    save(paths, figure, "" if is_bare else footer)


def save(paths: Sequence[str], figure: Figure, footer: str) -> None:
    lines = textwrap.fill(footer, round(19 * figure.get_figwidth()))
    figure.text(1, 0, lines, ha="right", va="top", fontsize=7, color="#666666")
    # The layout is most of a figure's cost, so it is done once for both formats.
    if layout := figure.get_layout_engine():
        layout.execute(figure)
    figure.set_layout_engine(None)  # "none" leaves a placeholder, for which saving draws twice
    box = figure.get_tightbbox().padded(0.04)
    figure.savefig(drawn := BytesIO(), format="png", dpi=DOTS_PER_INCH, bbox_inches=box)
    with Image.open(drawn) as full, records.atomically(paths[0]) as scratch:
        # 256 colours cut the size to a third, which keeps the report and the repository small.
        full.convert("RGB").quantize(256, Image.Quantize.MEDIANCUT).save(scratch)
    with records.atomically(paths[1]) as scratch:
        # Without a date in it, a figure that is rebuilt from the same runs is the same file.
        metadata = {"CreationDate": None}
        figure.savefig(scratch, dpi=DOTS_PER_INCH, bbox_inches=box, metadata=metadata)
    write_csv(paths[2], plotted(figure), digits=4)
