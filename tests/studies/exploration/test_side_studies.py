"""The tables that test chapter 4's settings and measures."""

import numpy as np
import pandas as pd
import pytest
from helpers import study
from made_up_scores import runs_of
from scipy import stats

from lapex.records import Record
from lapex.studies.exploration import scores, specs
from lapex.studies.exploration.tables import table_s_8, table_s_10, table_s_11, table_s_12
from lapex.support.errors import LapexError


def test_the_run_at_the_thesiss_settings_is_only_shorter_than_the_thesis_scales():
    explorer = "laplace_last_mc-renyi"
    whole = specs.exploration(study("thesis"), "mountain_car", explorer)
    for scale in ("laptop", "thesis"):
        found = specs.variant(study(scale), "thesis_settings", explorer)
        assert found == whole.changed(schedule={"steps": 500}, variant="thesis_settings")


def test_a_change_of_the_ablation_differs_from_the_start_only_in_its_own_keys():
    config = study("laptop", ablation={"changes": {"mine": {"exploration": {"rebuild_every": 7}}}})
    start = specs.variant(config, "ablation_start", "ensemble-renyi")
    expected = start.changed(schedule={"rebuild_every": 7}, variant="ablation_mine")
    assert specs.variant(config, "ablation_mine", "ensemble-renyi") == expected


def test_a_misspelt_change_is_named():
    with pytest.raises(LapexError, match=r"changes\.mine.*Did you mean 'rebuild_every'"):
        study(ablation={"changes": {"mine": {"exploration": {"rebuild_evry": 7}}}})


def test_the_ablations_gains_and_costs_are_against_the_start():
    start, changed = {"map": [50, 54, 61], "swa": [70, 71, 75]}, {"map": [66, 70, 80, 72]}
    per_seed = [
        runs_of("ablation_start", "coverage", **start),
        runs_of("ablation_start", "minutes", map=[2, 2, 2], swa=[6, 6, 6]),
        runs_of("ablation_one", "coverage", **changed),
        runs_of("ablation_one", "minutes", map=[3, 3, 3, 3]),
        runs_of("ablation_both", "coverage", map=[56, 55, 57], swa=[81, 80, 82]),
        runs_of("ablation_both", "minutes", map=[4, 4, 4], swa=[8, 8, 8]),
    ]
    cells = table_s_8.summarise(pd.concat(per_seed)).set_index(["problem", "method", "metric"])
    welch = stats.ttest_ind(changed["map"], start["map"], equal_var=False).confidence_interval()
    gain = cells.loc["ablation_one", "map", "gain"]
    assert [gain.value, gain.low, gain.high] == pytest.approx([17, *welch])
    assert cells.value["ablation_one", "map", "cost"] == 1.5
    assert cells.value["ablation_both", "all_explorers", "gain"] == pytest.approx(5)
    assert ("ablation_one", "all_explorers", "gain") not in cells.index


def test_the_analysis_of_variance_recovers_each_levels_noise():
    random = np.random.default_rng(0)
    shapes = (4000, 1, 1), (4000, 3, 1), (4000, 3, 5)
    returns = sum(
        random.normal(0, size, shape) for size, shape in zip((2, 5, 9), shapes, strict=True)
    )
    expected = {"model": 4, "policy": 25, "episode": 81, "score": 4 + 25 / 3 + 81 / 15}
    assert table_s_10.variance_components(returns) == pytest.approx(expected, rel=0.15)


def test_a_policy_fails_outright_by_the_mean_of_its_own_episodes():
    header = {"scale": "laptop", "problem": "half_cheetah", "method": "random", "utility": ""}
    header |= {"seeds": [0], "step": 10, "scores": {}, "diverged": []}
    header |= {"settings": {"evaluation": {"policies": 2}}}
    run = Record("evaluation", header, {"flipping": np.array([500, 20, 500, 30, 150, 30])})
    assert scores.gather([run]).set_index("metric").value.to_dict() == {
        "failed_policies_flipping": 50,
        "failed_episodes_flipping": 50,
    }


def test_the_correlations_are_spearmans_over_runs_and_over_explorers():
    errors, returns = np.random.default_rng(0).normal(size=(2, 5, 4))
    per_seed = [
        runs_of("half_cheetah", metric, 10, **dict(zip("abcde", values, strict=True)))
        for metric, values in (("task_error_running", errors), ("running", returns))
    ]
    cells = table_s_11.summarise(pd.concat(per_seed)).set_index("method")
    cells = cells.drop("over_model_runs")
    assert cells.value.to_dict() == pytest.approx(
        {
            "over_runs": stats.spearmanr(errors.ravel(), returns.ravel()).statistic,
            "over_explorers": stats.spearmanr(errors.mean(1), returns.mean(1)).statistic,
        }
    )
    assert list(cells.runs) == [20, 5]


def test_running_and_flipping_are_compared_apart():
    favourite, baseline = "laplace_subnet_mc-entropy", "ensemble-renyi"
    per_seed = [
        runs_of("half_cheetah", "running", 10, **{favourite: [5, 6, 7], baseline: [1, 2, 3]}),
        runs_of("half_cheetah", "flipping", 10, **{favourite: [1, 2, 3], baseline: [7, 8, 9, 8]}),
    ]
    cells = table_s_12.summarise(pd.concat(per_seed))
    assert set(cells.method) == {"favourite_minus_max"}
    assert cells.set_index("metric").value.to_dict() == {
        "difference_running": 4,
        "difference_flipping": -6,
    }
