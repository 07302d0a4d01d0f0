"""`check_gpu`, with tiny networks and the stand-in for CUDA graphs."""

import pytest
from helpers import ROOT
from replay import Replaying

from lapex.app.catalogue import make_plan
from lapex.rl.cost import Seconds
from lapex.studies.exploration import gpu_check, gpu_rates
from lapex.support.errors import LapexError


@pytest.fixture
def plan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return make_plan(ROOT, {"scale": "smoke"}, has_gpu=True)


def test_each_explorer_of_the_thesis_scale_rebuilds_once_at_its_full_size():
    config = make_plan(ROOT, {}, has_gpu=True).config
    cheetah, runs = config.environments["half_cheetah"], gpu_check.shortened_specs(config)
    assert set(map(gpu_check._name, runs)) == set(cheetah.explorers) - {"random", "correlated"}
    assert runs[0].model.hidden == (512,) * 4 and runs[0].policy == cheetah.exploration.policy
    assert runs[0].schedule.steps == 10_000


def test_later_estimates_have_the_speed_that_a_passed_check_measured(plan, recorded_graphs):
    gpu_check.check(plan, "Stand-in", lambda: Replaying(0))
    page = gpu_check.PAGE.read_text()
    assert "# GPU check: Stand-in" in page and "the whole run needs" in page
    assert recorded_graphs.replays
    rates = make_plan(ROOT, {}, has_gpu=True).gpu_rates
    assert "`check_gpu` measured on Stand-in" in rates.source
    assert gpu_rates.measured("Another card") is None

    runs = gpu_check.shortened_specs(plan.config)
    outcomes = [gpu_check.Outcome(spec, "", 100.0, 0) for spec in runs]
    slower = Seconds(19, 6, gpu_check._fitted_rates("Stand-in", outcomes))
    assert sum(map(slower.of_rebuild, runs)) == pytest.approx(100 * len(runs))


def test_a_run_that_fails_is_named_and_leaves_no_rates(plan, recorded_graphs, monkeypatch):
    def fail(graph):
        raise RuntimeError("an illegal memory access")

    monkeypatch.setattr(recorded_graphs, "replay", fail)
    gpu_rates.save("Stand-in", plan.gpu_rates)
    with pytest.raises(LapexError, match="of 6 runs failed"):
        gpu_check.check(plan, "Stand-in", lambda: Replaying(0))
    assert "an illegal memory access" in gpu_check.PAGE.read_text()
    assert not gpu_rates.PATH.exists()
