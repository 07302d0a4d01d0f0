"""The benchmark's table."""

from collections.abc import Iterable, Sequence

import pandas as pd

from lapex import records
from lapex.records import Record
from lapex.report.names import SCALE_NOTES
from lapex.report.table_files import write_pages
from lapex.report.text_tables import Cell, TextTable

TITLE = "Benchmark"
HEADINGS = {
    "laplace": "Laplace",
    "loops": "The hot loops of exploration",
    "modules": "A ResNet, and selection from a large pool",
    "wrapping": "Trained modules",
    "reading": "Reading a table",
    "gpu": "On a GPU",
}
LEFT_OUT_OF_LATEX = ("loops", "reading")
"""The table would otherwise be longer than a page."""
COLUMNS = ["benchmark", "name", "value", "unit", "detail"]


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:z.3g}"


def panels(runs: Iterable[Record], with_details: bool = True) -> list[TextTable]:
    headings = ["Measurement", "Result", "Detail"] if with_details else ["Measurement", "Result"]
    found = []
    for run in runs:
        rows = []
        for row in run.header["measurements"]:
            texts = [row["name"], f"{_number(row['value'])} {row['unit']}", row["detail"]]
            rows.append([Cell(text) for text in texts[: len(headings)]])
        found.append(TextTable(HEADINGS[run.header["method"]], headings, rows))
    return found


def caption(runs: list[Record]) -> str:
    if not runs:
        return "Not run."
    on_cpu, on_gpu = (
        next((run.header for run in runs if (run.header["method"] == "gpu") == wanted), None)
        for wanted in (False, True)
    )
    hardware = (on_cpu or runs[-1].header)["hardware"]
    cores = "one core" if hardware["threads"] == 1 else f"{hardware['threads']} cores"
    text = (
        "Each ratio is of median times taken in turns within one process, after a warm-up. "
        "A ratio to laplace-torch or Stable-Baselines3 says how many times as fast lapex is. "
        f"Measured on {cores} of {hardware['cpu']}."
    )
    if on_gpu:
        card, version = on_gpu["hardware"]["gpu"], on_gpu["versions"]["torch"]
        text += f" The GPU's measurements are from one {card}, with torch {version}."
    else:
        text += " Nothing was measured on a GPU."
    is_smoke = runs[-1].header["scale"] == "smoke"
    return text + (f" {SCALE_NOTES['smoke']}" if is_smoke else "")


def write(paths: Sequence[str], runs: list[Record]) -> None:
    """Write the CSV, the Markdown and the LaTeX."""
    rows = [
        {"benchmark": r.header["method"]} | row for r in runs for row in r.header["measurements"]
    ]
    text = pd.DataFrame(rows, columns=COLUMNS).to_csv(index=False, float_format="%.4g")
    records.write_text(paths[0], text)
    main_runs = [run for run in runs if run.header["method"] not in LEFT_OUT_OF_LATEX] or runs
    for_paper = panels(main_runs, with_details=False)
    write_pages(paths[1:], TITLE, caption(runs), panels(runs), for_paper=for_paper)
