"""A plug-in's row stands beside the committed reference's, which aren't trained again."""

import sys

import pandas as pd
import pytest
from checkouts import Checkout
from helpers import ROOT

from lapex import plugins, records
from lapex.app.catalogue import CATALOGUE, make_plan
from lapex.report import reference_rows
from lapex.support.registry import METHODS

PLUGIN = """
import lapex


@lapex.register_method("untrained")
class Untrained(lapex.Estimator):
    def fit(self, x, y, loops):
        pass

    def predict(self, x):
        means, variances = self.heads.moments(self.network(x))
        return lapex.Predictive(means, variances, 0 * means[0] + 100)
"""


@pytest.fixture
def plan_with(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(PLUGIN)
    monkeypatch.setattr("sys.path", list(sys.path))
    monkeypatch.chdir(ROOT)
    plugins.load([str(tmp_path / "mine.py")])
    yield lambda **config: make_plan(ROOT, {"methods": "untrained"} | config, has_gpu=False)
    del METHODS["untrained"]


def joining(plan, table):
    paths = reference_rows.paths(plan, plan.scale, CATALOGUE.tables[table])
    return {path.split("/")[5] for path in paths}


@pytest.mark.parametrize("scale", ["laptop", "thesis"])
def test_chapter_3s_rows_join_at_both_scales(plan_with, scale):
    plan = plan_with(scale=scale, methods="untrained,map")
    assert joining(plan, "table_3_1") == set(plan.config.regression.methods) - {"map"}


def test_a_plugin_explores_with_each_utility_that_suits_it(plan_with):
    plan = plan_with(envs="ant_maze")
    assert {file.explorer for file in plan.files if file.problem == "ant_maze"} == {
        "untrained-entropy"  # the Rényi utility needs members
    }
    explorers = set(plan.config.environments["ant_maze"].explorers)
    assert joining(plan, "table_4_3") == explorers


def test_no_row_joins_that_had_other_settings_or_without_a_plugin(plan_with):
    assert not joining(plan_with(regression={"estimator": {"hidden": [7]}}), "table_3_1")
    assert not joining(plan_with(scale="smoke"), "table_3_1")
    assert "ensemble-renyi" not in joining(plan_with(scale="thesis"), "table_4_3")
    assert not joining(plan_with(methods="map"), "table_3_1")


def test_one_call_trains_the_plugin_alone_and_writes_the_joined_table(tmp_path):
    checkout = Checkout(tmp_path).with_reference()
    (tmp_path / "mine.py").write_text(PLUGIN)
    config = "scale=laptop", "plugins=mine.py", "methods=untrained", "problems=boston", "seeds=0,1"
    checkout.snakemake("table_3_1", "--config", *config, cores=1)

    (trained,) = (tmp_path / "results/laptop/runs").glob("*/*/*/metrics.npz")
    own = [scores["nll"] for scores in records.read(trained).header["scores"].values()]
    table = pd.read_csv(tmp_path / "results/laptop/tables/table_3_1.csv").query("metric == 'nll'")
    committed = pd.read_csv(ROOT / "results/reference/tables/table_3_1.csv")
    committed = committed.query("metric == 'nll' and problem == 'boston'")
    joined = table[table.source == "reference"].drop(columns="source")
    pd.testing.assert_frame_equal(joined.reset_index(drop=True), committed.reset_index(drop=True))
    (row,) = table[table.source.isna()].itertuples()
    assert (row.method, row.runs, row.value) == ("untrained", 2, pytest.approx(sum(own) / 2))
    for suffix in ("md", "tex"):
        text = (tmp_path / f"results/laptop/tables/table_3_1.{suffix}").read_text()
        assert "Deep ensemble (reference)" in text and "untrained (reference)" not in text
