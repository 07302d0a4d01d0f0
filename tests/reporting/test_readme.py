"""The README's headline numbers and verdicts are those of the committed tables."""

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT
from scipy import stats

from lapex.datasets import simulated
from lapex.randomness import split_state
from lapex.reporting.answers import final_scores
from lapex.workflow.claims import CLAIMS

README, METHODS, SURVEY = (
    " ".join((ROOT / name).read_text().split())
    for name in ("README.md", "docs/methods.md", "docs/survey.md")
)
RESULTS = ROOT / "results/reference"
VERDICTS = pd.read_csv(RESULTS / "tables/claims.csv").set_index("claim").verdict
PLANNER, MAX = "laplace_last-information_planned", "ensemble-renyi"


def means(table, problem, metric, column="value"):
    """A metric at the last step, by explorer."""
    cells = pd.read_csv(RESULTS / f"tables/{table}.csv", dtype={"utility": "str"}).query("runs > 0")
    cells = cells[(cells.problem == problem) & (cells.metric == metric)]
    cells = cells[cells.step.isna() | (cells.step == cells.step.max())]
    return cells[column].set_axis((cells.method + "-" + cells.utility.fillna("")).str.rstrip("-"))


def constant_nll(states, only_outside):
    values = []
    for split in map(simulated.split, states):
        y = split["y_test"][~split["in_distribution"]] if only_outside else split["y_test"]
        values.append(-stats.norm(*stats.norm.fit(split["y_train"])).logpdf(y).mean())
    return np.mean(values)


def test_chapter_3s_verdicts():
    for claim in CLAIMS:
        if claim.split == "the thesis's split":
            pair = VERDICTS[claim.name], VERDICTS[f"{claim.name}_resampled"]
            assert f"| {claim.statement} | {pair[0]} | {pair[1]} |" in README
    held = means("table_3_1", "boston", "coverage")
    assert (
        f"{held.dropout:.0f}% of the test rows, and the ensemble's {held.ensemble:.0f}%" in README
    )


def test_the_method_for_regression_and_its_trivial_baseline():
    places = [("table_3_1", f"{name}_resampled") for name in ("simulated", "boston")]
    nll = pd.concat([means(*p, "nll") for p in [*places, ("table_s_1", "boston_standard")]], axis=1)
    gap = (nll - nll.min()).max(axis=1)
    assert (gap.idxmin(), len(gap)) == ("laplace_full", 6)
    assert (
        f"at most {gap.laplace_full:.2f} above the lowest. The subnetwork's is at most "
        f"{gap.laplace_subnet:.2f} above, and the ensemble's {gap.ensemble:.2f}."
    ) in README
    outside = means("table_3_1", "simulated_resampled", "nll_out")
    constant = constant_nll(map(split_state, range(10)), only_outside=True)
    assert constant < outside.min()
    assert (
        f"an NLL of {constant:.2f} there, and the six have {outside.min():.2f} to "
        f"{outside.max():.2f}."
    ) in README
    on_one_split = means("table_3_1", "simulated", "nll_out").laplace_full
    constant = constant_nll([simulated.THESIS_STATE], only_outside=True)
    assert f"an NLL of {on_one_split:.2f} against {constant:.2f}" in METHODS


def test_chapter_4s_table():
    columns = {
        "{:.0f}": means("table_4_2", "mountain_car", "steps_to_flag"),
        "{:.0f}%": means("table_4_3", "ant_maze", "coverage"),
        "{:.2f}": means("table_4_4", "half_cheetah", "task_error"),
    }

    def row(*picks):
        cells = (" to ".join(form.format(pick(c)) for pick in picks) for form, c in columns.items())
        return f"| {' | '.join(cells)} |"

    nine = [name for name in columns["{:.0f}"].index if name.endswith(("-renyi", "-entropy"))]
    assert len(nine) == 9
    assert f"nine explorers, mean {row(lambda c: c[nine].mean())}" in README
    assert f"of the nine {row(lambda c: c[nine].min(), lambda c: c[nine].max())}" in README
    assert f"linearised Laplace {row(lambda c: c[PLANNER])}" in README
    assert f"Correlated noise {row(lambda c: c['correlated'])}" in README
    assert row(lambda c: c["random"]).replace("2500", "Never, in 2,500") in README
    assert means("table_4_2", "mountain_car", "arrived")["random"] == 0
    assert columns["{:.0f}%"].max() < 85
    seeds = means("table_4_3", "ant_maze", "coverage", "runs")
    assert {*seeds[nine]} == {3} and {*seeds.drop(nine)} == {10}, "the README gives the seeds"


def test_chapter_4s_verdicts(reference_scores):
    on_returns = [claim.name for claim in CLAIMS if claim.split == "the thesis's metric"]
    assert VERDICTS[on_returns].drop("active_beats_reactive").tolist() == ["inconclusive"] * 4
    stated = {
        "active_beats_reactive": "contradicted",
        "active_beats_random_in_the_maze": "supported",
        "renyi_beats_entropy_in_the_maze": "inconclusive",
        "active_beats_random_task_error": "supported",
        "laplace_beats_max_task_error": "contradicted",
    }
    assert VERDICTS[list(stated)].to_dict() == stated
    errors = final_scores(reference_scores["half_cheetah"], "half_cheetah", "task_error")
    assert stats.ttest_rel(errors[PLANNER], errors[MAX], nan_policy="omit").pvalue > 0.05
    running = means("table_4_4", "half_cheetah", "running_final")
    assert (
        f"only {running[PLANNER]:.0f}, against {running[MAX]:.0f} for MAX and "
        f"{running.correlated:.0f} for correlated noise"
    ) in README


def test_the_speeds():
    measured = pd.read_csv(RESULTS / "benchmark/benchmark.csv")

    def values(name, unit="× laplace-torch"):
        return sorted(measured.value[measured.name.str.contains(name) & (measured.unit == unit)])

    own = "HalfCheetah's size, subnetwork prediction, own"
    assert f"costs {values(own, 'ensemble passes')[0]:.1f} forward passes" in README
    assert f"That is {values(own)[0]:.0f} times as fast" in README
    for name in ("HalfCheetah.*FastGGN", "ResNet-18"):
        assert "{:.0f} to {:.0f} times".format(*values(name)) in README


def test_active_learning():
    gain, high = (
        means("table_s_4", "all_problems", "minus_random_picks", column)
        for column in ("value", "high")
    )
    assert high["laplace_full-select"] < 0 < high["ensemble-select"]
    assert f"by about {-100 * np.expm1(gain['laplace_full-select']):.0f}%" in README


@pytest.mark.parametrize("problem", ["boston", "digits"])
def test_laplaces_place_in_the_survey(problem):
    nll = means("survey", problem, "nll")
    assert f"in place {nll.rank().laplace_full:.0f} of {len(nll)} on" in README


def test_the_surveys_trivial_baselines():
    nll, rotated = means("survey", "simulated", "nll"), means("survey", "digits", "nll_rotation")
    seeds = range(means("survey", "simulated", "nll", "runs").max())
    beaten = (nll > constant_nll(map(split_state, seeds), only_outside=False)).sum()
    assert f"a constant Gaussian beats {beaten} of {len(nll)}" in README
    assert f"{beaten} of the {len(nll)} entries" in SURVEY
    for page in (README, SURVEY):
        assert f"probabilities beat {(rotated > np.log(8)).sum()} of {len(rotated)}" in page


def test_the_models_on_one_buffer():
    for metric, form, words in (("rmse", ".3f", " against"), ("average", ".0f", ", against")):
        values = means("table_s_2", "half_cheetah", metric)
        others = values.drop("ensemble")
        assert (
            f"{values.ensemble:{form}}{words} {others.min():{form}} to {others.max():{form}}"
            in METHODS
        )
