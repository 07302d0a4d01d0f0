"""The report's sentences follow the scores, also when runs are changed or missing."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression

from lapex.app.catalogue import CATALOGUE
from lapex.datasets import boston
from lapex.report import discussion, thesis_values
from lapex.report.trivial_baselines import least_squares
from lapex.studies.exploration.comparisons import MODELS
from lapex.support.randomness import split_state


def said(scores, section):
    return " ".join(discussion.collect(CATALOGUE, scores).paragraphs[section])


def found(scores, section):
    """The findings that link to a section, as one text."""
    findings = discussion.findings(CATALOGUE, scores)
    return " ".join(" ".join([f.lead, *f.sentences]) for f in findings if f.section == section)


def changed(scores, change):
    return {name: change(frame) for name, frame in scores.items()}


def shifted(scores, amount, **where):
    def shift(frame):
        chosen = pd.concat([frame[key] == value for key, value in where.items()], axis=1)
        return frame.assign(value=frame.value + amount * chosen.all(axis=1))

    return changed(scores, shift)


def test_the_reference_has_five_findings_and_every_discussion(reference_scores):
    written = discussion.collect(CATALOGUE, reference_scores)
    sections = {section.id for section in CATALOGUE.sections}
    assert len(written.findings) == 5 and {f.section for f in written.findings} <= sections
    assert all(written.paragraphs.values()) and set(written.paragraphs) <= sections


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame[:0],
        lambda frame: frame.assign(scale="smoke"),
        lambda frame: frame[frame.seed < 2],
    ],
    ids=["no runs", "smoke", "two seeds"],
)
def test_too_few_runs_give_no_sentence(reference_scores, change):
    written = discussion.collect(CATALOGUE, changed(reference_scores, change))
    assert not any(written.paragraphs.values()) and written.findings == []


@pytest.mark.parametrize(
    "kept", ["ensemble", "random", "ensemble random", "map dropout", "boston half_cheetah"]
)
def test_a_narrowed_study_speaks_only_of_what_it_ran(reference_scores, kept):
    names = kept.split()
    scores = changed(reference_scores, lambda f: f[f.method.isin(names) | f.problem.isin(names)])
    written = discussion.collect(CATALOGUE, scores)
    text = str([written.paragraphs, written.findings])
    assert not re.search(r"\b(nan|inf)\b", text)
    assert "boston" in kept or ("Laplace" not in text and "planner" not in text)


def test_the_regression_results_reproduce_only_if_they_match_the_thesis(reference_scores):
    assert found(reference_scores, "regression").startswith("The regression results reproduce.")
    moved = shifted(reference_scores, 0.5, method="laplace_full", problem="boston", metric="nll")
    assert found(moved, "regression").startswith("The regression results don't all reproduce.")
    assert "full Laplace on Boston (3.31 against 2.78)" in said(moved, "regression")


def test_the_recommendation_follows_the_real_data_and_not_the_toy_problem(reference_scores):
    assert found(reference_scores, "choice").startswith(
        "For regression, try subnetwork Laplace first."
    )
    on_the_toy = shifted(reference_scores, -10, method="map", problem="simulated_resampled")
    assert found(on_the_toy, "choice").startswith("For regression, try subnetwork Laplace first.")
    better = found(shifted(reference_scores, -2, method="map", metric="nll"), "choice")
    assert (
        better.startswith("For regression, try the plain network first.") and "chance" not in better
    )


@pytest.mark.parametrize(
    "where",
    [{"problem": "boston_resampled"}, {"problem": "boston_standard", "method": "laplace_subnet"}],
    ids=["a constant beats it", "it trails with the default recipe"],
)
def test_no_method_is_recommended_if_the_leader_fails_a_check(reference_scores, where):
    worse = shifted(reference_scores, 2, metric="nll", **where)
    assert found(worse, "choice").startswith("No method can be recommended")


def test_a_method_with_a_diverged_seed_is_not_recommended(reference_scores):
    frame = reference_scores["regression"]
    event = frame[(frame.method == "laplace_subnet") & (frame.problem == "boston_resampled")][:1]
    scores = reference_scores | {"regression": pd.concat([frame, event.assign(metric="diverged")])}
    assert "subnetwork" not in found(scores, "choice")
    assert "of 5 methods" in found(scores, "choice")


def test_a_part_of_the_thesiss_table_is_not_taken_for_the_whole(reference_scores):
    scores = changed(reference_scores, lambda frame: frame[frame.method != "laplace_full"])
    assert found(scores, "regression") == "" and "lowest" not in said(scores, "regression")
    scores = changed(reference_scores, lambda frame: frame[frame.method == "ensemble"])
    assert "those 2 of the thesis's explorers that ran" in said(scores, "maze")


def test_the_linear_baseline_is_scikit_learns():
    split = boston.split(split_state(0))
    fitted = LinearRegression().fit(split["x_train"], split["y_train"])
    spread = np.std(split["y_train"] - fitted.predict(split["x_train"]))
    errors = split["y_test"] - fitted.predict(split["x_test"])
    expected = -stats.norm(0, spread).logpdf(errors).mean(), np.sqrt(np.mean(errors**2))
    assert least_squares("boston_resampled", [0]) == pytest.approx(expected, rel=1e-3)


def test_the_thesiss_own_values_would_reproduce_its_ranking(reference_scores):
    maze = reference_scores["ant_maze"]
    theirs = (maze.method + "-" + maze.utility).map(
        thesis_values.final("4.3", "ant_maze", "coverage")
    )
    maze = maze.assign(value=theirs.fillna(maze.value) + maze.seed / 100, scale="thesis")
    text = found(reference_scores | {"ant_maze": maze}, "exploration")
    assert "and the thesis's ranking reproduces." in text and "small" not in text


def test_the_maze_gives_each_utility_beside_the_thesiss(reference_scores):
    last = reference_scores["ant_maze"].query("metric == 'coverage' and step == step.max()")
    ours = last[last.method.isin(MODELS)].groupby("utility").value.mean()
    text = said(reference_scores, "maze")
    assert "82% with the Rényi utility and 63% with the entropy" in text  # the thesis's Table 4.3
    assert f"Here they cover {ours.renyi:.0f}% and {ours.entropy:.0f}%." in text


def test_the_maze_finding_sets_both_subnetworks_against_the_ensemble(reference_scores):
    last = reference_scores["ant_maze"].query("metric == 'coverage' and step == step.max()")
    means = last.groupby(["method", "utility"]).value.mean()
    ours, rival = (
        f"{means[method].min():.0f}% to {means[method].max():.0f}%"
        for method in ("laplace_subnet_mc", "ensemble")
    )
    assert f"Ours covers {ours}, and our ensemble {rival}." in found(
        reference_scores, "exploration"
    )


@pytest.mark.parametrize("baseline", ["random", "correlated"])
def test_the_cheetah_finding_takes_each_task_and_both_baselines(reference_scores, baseline):
    scores = reference_scores
    for method in ("random", "correlated"):
        for task in ("running", "flipping"):
            scores = shifted(scores, -2000, method=method, metric=task)
    assert "run and flip, the methods beat random actions." in found(scores, "exploration")
    scores = shifted(scores, 4000, method=baseline, metric="running")
    assert "beat random actions at flipping, but trail them at" in found(scores, "exploration")


def test_the_recommendation_gives_full_laplace_under_the_default_recipe_too(reference_scores):
    where = {"method": "laplace_full", "problem": "boston_standard", "metric": "nll"}
    scores = shifted(reference_scores, 1, **where)
    means = pd.concat(scores.values()).groupby(list(where)).value.mean()
    nll = means[tuple(where.values())]
    assert f"{nll:.2f} for full Laplace. This is one" in found(scores, "choice")


def test_the_favourites_gains_are_given_with_the_coverage_that_they_start_from(reference_scores):
    start = reference_scores["ablation"].query(
        "problem == 'ablation_start' and method == 'laplace_subnet_mc' and metric == 'coverage'"
    )
    assert f"favourite covers {start.value.mean():.0f}%. That" in said(reference_scores, "maze")


def test_only_the_runs_that_arrive_give_the_steps_at_the_thesis_settings(reference_scores):
    runs = {
        ("laplace_last_mc", "renyi"): [(100, 300, 0.46), (0, 500, 0.2), (100, 420, 0.47)],
        ("random", ""): [(0, 500, -0.4), (0, 500, -0.25), (0, 500, -0.3)],
    }
    rows = [
        {"method": method, "utility": utility, "seed": seed, "metric": metric, "value": value}
        for (method, utility), seeds in runs.items()
        for seed, values in enumerate(seeds)
        for metric, value in zip(
            ("arrived", "steps_to_flag", "highest_position"), values, strict=True
        )
    ]
    per_seed = pd.DataFrame(rows).assign(scale="laptop", problem="thesis_settings", step=np.nan)
    text = said(reference_scores | {"thesis_settings": per_seed}, "mountain-car")
    assert "2 of 3 runs reach the flag, after 300 to 420 steps." in text
    assert "0 of 3 runs reach the flag, and their highest positions are −0.40 to −0.25." in text


def test_the_speed_is_given_at_the_size_that_chapter_4_ran_too(reference_scores):
    trials = reference_scores["trials"].query("metric == 'predict_ms'")
    times = trials.groupby("method").value.mean()
    ratio = f"{times.laplace_subnet / times.ensemble:.1f} times as long"
    assert ratio in found(reference_scores, "speed")


@pytest.mark.parametrize(("amount", "has_a_leader"), [(5, False), (-5, True)])
def test_the_survey_names_a_leader_only_if_most_beat_the_baseline(
    reference_scores, amount, has_a_leader
):
    scores = shifted(reference_scores, -amount, metric="nll_rotation", method="constant")
    paragraphs = discussion.collect(CATALOGUE, scores).paragraphs["field"]
    (text,) = (paragraph for paragraph in paragraphs if "rotated" in paragraph)
    assert ("leads with" in text, "no winner" in text) == (has_a_leader, not has_a_leader)


def test_an_unfinished_exploration_gives_no_final_score(reference_scores):
    def unfinished(frame):
        return frame[(frame.step.fillna(0) < 12_000) | (frame.metric == "intended_steps")]

    scores = changed(reference_scores, unfinished)
    assert said(scores, "cheetah") == said(scores, "maze") == found(scores, "exploration") == ""
