"""The README's headline numbers and verdicts are those of the committed tables."""

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT
from scipy import stats

from lapex.app.catalogue import CATALOGUE
from lapex.datasets import simulated
from lapex.report.claim import SLIDES
from lapex.report.claims_table import all_claims
from lapex.report.names import label
from lapex.studies.exploration.scores import TASK_ERROR_TASKS
from lapex.studies.survey.settings import BASELINES
from lapex.support.randomness import split_state

README, METHODS, SURVEY, CHEETAH = (
    " ".join((ROOT / name).read_text().split())
    for name in ("README.md", "docs/methods.md", "docs/survey.md", "docs/half-cheetah.md")
)
RESULTS = ROOT / "results/reference"
CLAIMS = all_claims(CATALOGUE)
JUDGED = pd.read_csv(RESULTS / "tables/claims.csv", index_col="claim")
VERDICTS = JUDGED.verdict
PLANNER, MAX = "laplace_last-information_planned", "ensemble-renyi"
FAVOURITE = "laplace_subnet_mc-entropy"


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


def assert_both_verdicts_are_listed(split, second_test):
    """Each claim on this split has a README row, with its verdict and that of its second test."""
    for claim in CLAIMS:
        if claim.split == split:
            pair = VERDICTS[claim.name], VERDICTS[f"{claim.name}_{second_test}"]
            assert f"| {claim.statement} | {pair[0]} | {pair[1]} |" in README


def test_chapter_3s_verdicts():
    assert_both_verdicts_are_listed("the thesis's split", "resampled")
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
        "{:,.0f}": means("table_4_2", "mountain_car", "steps_to_flag"),
        "{:.0f}%": means("table_4_3", "ant_maze", "coverage"),
        "{:.0f}": means("table_4_4", "half_cheetah", "average_final"),
    }

    def row(*picks):
        cells = (" to ".join(form.format(pick(c)) for pick in picks) for form, c in columns.items())
        return f"| {' | '.join(cells)} |"

    nine = [name for name in columns["{:,.0f}"].index if name.endswith(("-renyi", "-entropy"))]
    assert len(nine) == 9
    assert f"nine explorers, mean {row(lambda c: c[nine].mean())}" in README
    assert f"of the nine {row(lambda c: c[nine].min(), lambda c: c[nine].max())}" in README
    assert f"linearised Laplace {row(lambda c: c[PLANNER])}" in README
    assert f"Correlated noise {row(lambda c: c['correlated'])}" in README
    assert row(lambda c: c["random"]).replace("2,500", "Never, in 2,500") in README
    arrived = means("table_4_2", "mountain_car", "arrived")
    assert arrived[arrived < 100].to_dict() == {"random": 0, "correlated": 80}
    assert {*means("table_4_2", "mountain_car", "steps_to_flag", "runs")} == {10}
    assert {*means("table_4_3", "ant_maze", "coverage", "runs")} == {10}
    runs = means("table_4_4", "half_cheetah", "average_final", "runs")
    assert runs[runs != 5].to_dict() == dict.fromkeys([MAX, FAVOURITE, PLANNER, "random"], 25)


def test_the_maze_beside_the_thesis():
    assert VERDICTS.active_beats_random_in_the_maze == "supported"
    ours, thesis = (means("table_4_3", "ant_maze", "coverage", c) for c in ("value", "thesis"))
    for name in (MAX, FAVOURITE):
        assert f"covers {ours[name]:.0f}% where the thesis has {thesis[name]:.0f}%" in README


def test_the_gain_of_a_random_subnetwork():
    covered = [
        means("table_s_8", f"ablation_{name}", "coverage")[FAVOURITE]
        for name in ("start", "random_subnetwork")
    ]
    assert f"covers {covered[1] - covered[0]:.0f} points more" in README


def test_the_verdicts_on_half_cheetah():
    for claim in CLAIMS:
        if claim.sides[0].problem == "half_cheetah":
            split = f", on {claim.split}" if claim.split else ""
            assert f"| {claim.statement}{split} | {VERDICTS[claim.name]} |" in README
    assert means("table_4_4", "half_cheetah", "average_final").idxmax() == f"{MAX}_reactive"
    calibration = JUDGED.loc["calibration_ranking_holds"]
    assert calibration.comparison == "Laplace MC, last layer minus Laplace MC, subnetwork"
    failures = means("table_4_4", "half_cheetah", "failed_policies_running_final")
    assert f"{failures[PLANNER]:.0f}% of the running policies" in CHEETAH


@pytest.mark.parametrize(
    ("comparison", "metric"),
    [
        ("favourite_minus_max", "running"),
        ("favourite_minus_max", "flipping"),
        ("max_minus_reactive", "average"),
        ("active_minus_own_sac", "average"),
        ("planner_minus_max", "running"),
    ],
)
def test_the_differences_on_half_cheetah(comparison, metric):
    value, *ends = (
        abs(means("table_s_12", "half_cheetah", f"difference_{metric}", column)[comparison])
        for column in ("value", "low", "high")
    )
    assert f"{value:.0f} [{min(ends):.0f}, {max(ends):.0f}]" in CHEETAH


def test_task_error_is_kept_for_just_the_tasks_in_which_its_sign_is_right():
    kept = [
        task
        for task in ("running", "flipping")
        if (means("table_s_11", "half_cheetah", f"correlation_{task}") < 0).all()
    ]
    assert tuple(kept) == TASK_ERROR_TASKS


def test_the_speeds():
    measured = pd.read_csv(RESULTS / "benchmark/benchmark.csv")

    def values(name, unit="× laplace-torch"):
        return sorted(measured.value[measured.name.str.contains(name) & (measured.unit == unit)])

    own = "HalfCheetah's size, subnetwork prediction, own"
    assert f"costs {values(own, 'ensemble passes')[0]:.1f} forward passes" in README
    assert f"That is {values(own)[0]:.0f} times as fast" in README
    assert f"it is {min(values('HalfCheetah.*FastGGN')):.0f} times as fast" in README
    assert "{:.0f} to {:.0f} times".format(*values("ResNet-18")) in README


def test_active_learning():
    gain, high = (
        means("table_s_4", "all_problems", "minus_random_picks", column)
        for column in ("value", "high")
    )
    assert high["laplace_full-select"] < 0 < high["ensemble-select"]
    assert f"by about {-100 * np.expm1(gain['laplace_full-select']):.0f}%" in README


@pytest.mark.parametrize(
    ("problem", "metric", "form"),
    [("simulated", "nll_in", ".2f"), ("boston", "nll", ".2f"), ("digits", "nll", ".3f")],
)
def test_laplaces_place_in_the_survey(problem, metric, form):
    nll = means("survey", problem, metric)
    excess, low, high = (
        means("survey", problem, f"excess_{metric}", column) for column in ("value", "low", "high")
    )
    leader, place = excess.abs().idxmin(), excess.rank().laplace_full
    tied = ((low <= 0) & (high >= 0)).drop(leader)
    assert (
        f"| {label(leader)}, {nll[leader]:{form}} | {nll.median():{form}} | {tied.sum()} of "
        f"{len(tied)} | {nll.laplace_full:{form}}, in place {place:.0f} | {nll.constant:{form}} |"
    ) in SURVEY
    if problem != "simulated":
        assert f"in place {place:.0f} of {len(nll)} on" in README
    if problem == "boston":
        assert leader == "gaussian_process" and f"can't tell {tied.sum()} of the other" in README


def test_the_surveys_trivial_baselines():
    counts = []
    for place in (("simulated", "nll_out"), ("digits", "nll_rotation")):
        excess = means("survey", place[0], f"excess_{place[1]}")
        methods = excess.drop(list(BASELINES), errors="ignore")
        counts.append(((methods > excess.constant).sum(), len(methods)))
    assert "beats {} of {} methods outside".format(*counts[0]) in README
    assert "beats {} of the {} methods".format(*counts[0]) in SURVEY
    assert all("{} of {}".format(*counts[1]) in page for page in (README, SURVEY))
    assert means("survey", "digits", "nll").constant == pytest.approx(np.log(8), abs=0.01)


def test_the_surveys_search_and_calibration(reference_scores):
    inside = reference_scores["survey"].query("metric == 'chosen_inside'").value
    assert f"inside its range in {(inside > 0).sum()} of {len(inside)} cases" in SURVEY
    ece, nll = (means("survey", "digits", metric) for metric in ("ece", "nll"))
    assert (
        f"is {ece.laplace_full:.1f}% with the centred probit and {ece['laplace_full-probit']:.1f}% "
        f"with the plain one, against the MAP's {ece['map']:.1f}%"
    ) in SURVEY
    assert (
        f"{nll.laplace_last:.3f} on the digits, and temperature scaling "
        f"{nll.temperature_scaling:.3f}"
    ) in SURVEY


def test_the_architectures():
    def by_method(metric):
        methods = "map", "laplace_last", "temperature_scaling"
        return [means("table_s_6", "architectures", f"{metric}.{method}") for method in methods]

    for metric, row, form in (
        ("nll", "NLL on test digits", "{:.3f}"),
        ("ece", "ECE on test digits", "{:.1f}%"),
        ("ece_rotation", "ECE on rotated digits", "{:.1f}%"),
        ("auroc", "AUROC on unfamiliar digits", "{:.1f}%"),
    ):
        cells = (form.format(values.mean()) for values in by_method(metric))
        assert f"| {row} | {' | '.join(cells)} |" in SURVEY
    bare, laplace, scaled = by_method("nll")
    assert (laplace < bare).all()
    assert (
        f"NLL is {laplace.mean():.3f}, against {bare.mean():.3f} as trained and {scaled.mean():.3f}"
    ) in README


def test_the_converged_networks():
    methods = ["laplace_last", "laplace_subnet", "laplace_full", "constant_variance"]
    tables = "boston", "diabetes", "auto_mpg", "friedman_1"
    for metric, form in (("nll", "{:.2f}"), ("coverage", "{:.0f}%")):
        mean = sum(means("table_s_13", table, metric) for table in tables) / len(tables)
        assert " | ".join(map(form.format, mean[methods])) in SURVEY


def test_the_slides_verdicts():
    verdicts = VERDICTS[[claim.name for claim in CLAIMS if claim.section == SLIDES]]
    count = verdicts.value_counts()
    missed = count["not reproduced"]
    assert f"Of [{len(verdicts)} claims" in README
    assert f"{count.supported} are supported at this size and {missed} are not" in README
    assert (
        f"Of the {len(verdicts)} claims, {count.supported} are supported, {missed} are not "
        f"reproduced and {count.inconclusive} are inconclusive"
    ) in SURVEY
    named = ["ensemble_beats_approximations_under_shift", "mixup_calibrates"]
    assert list(verdicts.index[verdicts == "not reproduced"]) == named


def test_the_choices_of_curvature():
    rows = [*(f"laplace_full-{shape}" for shape in ("full", "kronecker", "diagonal")), "map"]
    for problem, metric in (("simulated", "nll_in"), ("simulated", "nll_out"), ("boston", "nll")):
        nll = means("table_s_5", f"{problem}_resampled", metric)
        assert " | ".join(f"{value:.2f}" for value in nll[rows]) in METHODS
        by_the_library = means("table_3_1", f"{problem}_resampled", metric).laplace_full
        assert nll[rows[0]] == pytest.approx(by_the_library, abs=0.005)
    memory = means("table_s_5", "boston_resampled", "memory_kb")
    assert " | ".join(f"{value:,.0f}" for value in memory[rows[:3]]) in METHODS


def test_the_models_on_one_buffer():
    for metric, form, words in (("rmse", ".3f", " against"), ("average", ".0f", ", against")):
        values = means("table_s_2", "half_cheetah", metric)
        others = values.drop("ensemble")
        assert (
            f"{values.ensemble:{form}}{words} {others.min():{form}} to {others.max():{form}}"
            in METHODS
        )
