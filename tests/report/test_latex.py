"""The tables' LaTeX, compiled as an author would include it."""

import re
import shutil
import subprocess

import pandas as pd
import pytest
from helpers import ROOT

from lapex.report import layout, table_files
from lapex.report.layout import Column, Panel
from lapex.report.text_tables import Cell, TextTable

COMMITTED = sorted((ROOT / "results/reference").glob("*/*.tex"))
LOG_WIDTHS = r"""
\let\shrink\resizebox
\renewcommand{\resizebox}[3]{\sbox0{#3}\typeout{WIDTH \the\wd0/\the\linewidth}\shrink{#1}{#2}{#3}}
"""


def compiled(paths, folder, options="twocolumn", preamble=""):
    """The log of a paper that has these tables, and the numbers that their labels got."""
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    body = "".join(rf"Text.\input{{{path}}}\clearpage " for path in paths)
    (folder / "paper.tex").write_text(
        rf"\documentclass[{options}]{{article}}\usepackage{{graphicx}}{preamble}{LOG_WIDTHS}"
        rf"\begin{{document}}{body}\end{{document}}"
    )
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "-draftmode", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)
    log = done.stdout.decode(errors="replace")
    assert done.returncode == 0, log[-2000:]
    assert "Overfull" not in log and "too large" not in log, log
    return log, dict(re.findall(r"newlabel{(.*?)}{{(\d+)}", (folder / "paper.aux").read_text()))


@pytest.mark.parametrize("path", COMMITTED, ids=lambda path: path.stem)
def test_a_table_is_one_float_with_nothing_outside_it(path):
    comment, *lines = path.read_text().splitlines()
    assert comment.startswith("%") and lines[0].startswith(r"\begin{table*}")
    assert lines.index(r"\end{table*}") == len(lines) - 1
    assert not re.search(r"\\caption{Table", path.read_text())


@pytest.mark.parametrize("booktabs", ["", r"\IfFileExists{booktabs.sty}{\usepackage{booktabs}}{}"])
def test_every_table_is_legible_across_two_columns(booktabs, tmp_path):
    log, numbers = compiled(COMMITTED, tmp_path, preamble=booktabs)
    assert numbers == {f"tab:{path.stem}": str(n) for n, path in enumerate(COMMITTED, 1)}
    widths = re.findall(r"WIDTH ([\d.]+)pt/([\d.]+)pt", log)
    assert len(widths) > len(COMMITTED) >= 12
    assert min(float(room) / float(width) for width, room in widths) > 0.9


def test_every_table_fits_one_narrow_column(tmp_path):
    compiled(COMMITTED, tmp_path, "onecolumn")


def written(folder, problem, **by_metric):
    """The LaTeX of a table that has each metric's values for MAP, the ensemble and dropout."""
    rows = [
        {"method": method, "metric": metric, "value": value, "low": value - 1, "high": value + 1}
        for metric, values in by_metric.items()
        for method, value in zip(("map", "ensemble", "dropout"), values, strict=True)
    ]
    cells = pd.DataFrame(rows).assign(scale="laptop", problem=problem, utility="", runs=3)
    cells = cells.reindex(columns=table_files.COLUMNS).astype(table_files.TYPES)
    (grid,) = layout.grids(cells, [Panel(problem, problem, [Column(m, m) for m in by_metric])])
    paths = [folder / "mine.md", folder / "mine.tex"]
    table_files.write_pages(paths, problem, "A caption.", [layout.text_table(grid)], [problem])
    return paths[1]


def test_the_best_values_are_bold(tmp_path):
    scores = {"nll": (3, 1, 2), "accuracy": (70, 90, 90.01), "coverage": (95, 96, 99)}
    text = written(tmp_path, "p", **scores, rmse=(5, 5, 5)).read_text()
    rows = [line for line in text.splitlines() if line.startswith(("MAP", "Deep", "MC"))]
    bold = [re.findall(r"\\textbf{(.*?)}", row) for row in rows]
    assert bold == [[], ["1.0", "90.0"], ["90.0"]]


def test_a_users_text_stays_text(tmp_path):
    path = written(tmp_path, r"[a] \input{missing} 5% & #b_{c}^~ <d|>", nll=(1, 2, 3))
    assert compiled([path], tmp_path)[1] == {"tab:mine": "1"}


def test_a_table_longer_than_a_page_continues_and_loses_no_row(tmp_path):
    frames = [
        TextTable(f"Target {n}", [""], [[Cell(f"[{n}.{m}]")] for m in range(6)]) for n in range(12)
    ]
    table_files.write_pages([tmp_path / "long.md", tmp_path / "long.tex"], "Long", "", frames)
    assert len(re.findall(r"\[\d+\.\d\]", (tmp_path / "long.tex").read_text())) == 72
    assert compiled([tmp_path / "long.tex"], tmp_path)[1] == {"tab:long": "1"}
