"""The figures that compare methods can be drawn from whatever a narrowed call leaves."""

from contextlib import suppress
from io import BytesIO

import pytest
from helpers import ROOT

from lapex import records
from lapex.app.catalogue import CATALOGUE, make_plan
from lapex.report import style
from lapex.report.plotted import plotted


def drawn(stem, monkeypatch, keep=lambda file: True):
    monkeypatch.chdir(ROOT)
    files = list(filter(keep, make_plan(ROOT, {}, has_gpu=False).files_in("reference")))
    module = CATALOGUE.figures[stem].load()
    return module.draw([records.read(file.path("reference")) for file in module.READS(files)])


@pytest.mark.parametrize(
    ("stem", "keep"),
    [
        ("figure_s_18", lambda file: file.method == "map"),
        ("figure_s_24", lambda file: file.problem == "boston" and file.method == "map"),
        ("figure_s_25", lambda file: file.method == "random"),
        ("figure_s_26", lambda file: file.method == "sac"),
        ("figure_s_27", lambda file: file.option == "information_planned"),
        ("figure_4_6", lambda file: file.method == "random" and file.seeds == "seed_0"),
        ("figure_s_19", lambda file: file.problem == "boston_standard"),
        ("figure_s_20", lambda file: file.kind == "exploration"),
        ("figure_s_20", lambda file: file.method == "sac"),
        ("figure_s_21", lambda file: file.option == "select"),
        ("figure_s_2", lambda file: file.kind == "exploration" and file.method == "random"),
        ("figure_s_2", lambda file: file.kind == "evaluation" and file.method == "random"),
        ("figure_s_4", lambda file: file.method == "duq"),
        ("figure_s_6", lambda file: file.explorer == "map"),
        ("figure_4_5", lambda file: file.method == "random" and file.seeds == "seed_0"),
        ("figure_4_8", lambda file: file.method == "random" and file.seeds == "seed_0"),
    ],
)
def test_a_figure_is_drawn_or_says_why_not(stem, keep, monkeypatch):
    with suppress(style.NothingToDraw):
        figure = drawn(stem, monkeypatch, keep)
        figure.savefig(BytesIO(), dpi=20)
        assert len(plotted(figure))


def test_bias_and_variance_are_both_shown_in_full(monkeypatch):
    """A cut axis would hide which of the two makes most of a method's error."""
    figure = drawn("figure_s_6", monkeypatch, lambda file: file.method.startswith("laplace_sub"))
    figure.savefig(BytesIO(), dpi=20)
    shown = plotted(figure).query("panel.str.contains('Outside')")
    assert shown.series.value_counts().to_dict() == {"Squared bias": 2, "Epistemic variance": 2}
    assert shown.x.between(*figure.axes[1].get_xlim()).all()
