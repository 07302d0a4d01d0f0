"""At the laptop and thesis scales, the report sets a user's results beside the reference's."""

import re

import numpy as np
import pytest
from helpers import ROOT

from lapex import records
from lapex.app.catalogue import make_plan
from lapex.pipeline.runs import RunFile
from lapex.report import page, page_inputs, so_far


@pytest.mark.parametrize(
    ("scale", "note"), [("laptop", ""), pytest.param("thesis", "(laptop) ", marks=pytest.mark.slow)]
)
def test_a_cell_shows_the_users_value_and_the_references(scale, note, tmp_path, monkeypatch):
    (tmp_path / "results").mkdir()
    (tmp_path / "results/reference").symlink_to(ROOT / "results/reference")
    monkeypatch.chdir(tmp_path)
    file = RunFile("laptop", "boston", "map", "seeds_0-9", "metrics")
    run = records.read(file.path("reference"))
    committed = np.mean([scores["rmse"] for scores in run.header["scores"].values()])
    run.header |= {"scale": scale, "scores": {0: {"rmse": 700}, 1: {"rmse": 800}}}

    plan = make_plan(ROOT, {"scale": scale}, has_gpu=False)
    items = so_far.write_items(plan, {file: run})
    text = page.render(plan.catalogue, items, page_inputs.context(plan, scale) | {"runs": []})

    (cell,) = re.findall(r"<td>750\.00<.*?</td>", text)
    assert f'<span class="reference">reference {note}{committed:.2f} [' in cell
    assert f"Scale: {scale}" in text and "the committed reference's" in text
