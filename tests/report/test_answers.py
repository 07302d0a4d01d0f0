"""The report's sentences follow the scores, also when runs are changed or missing."""

import re

import pandas as pd
import pytest
from helpers import ROOT

from lapex.app.catalogue import CATALOGUE
from lapex.report import claims_table, headlines


def said(scores, section):
    return " ".join(headlines.answers(CATALOGUE, scores).get(section, []))


def changed(scores, change):
    return {name: change(frame) for name, frame in scores.items()}


def shifted(scores, amount, **where):
    def shift(frame):
        chosen = pd.concat([frame[key] == value for key, value in where.items()], axis=1)
        return frame.assign(value=frame.value + amount * chosen.all(axis=1))

    return changed(scores, shift)


def test_every_question_has_an_answer(reference_scores):
    answered = {
        name for name, text in headlines.answers(CATALOGUE, reference_scores).items() if text
    }
    assert answered == {
        part.id for study in CATALOGUE.studies for part in study.sections if part.question
    }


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
    scores = changed(reference_scores, change)
    assert not any(headlines.answers(CATALOGUE, scores).values())
    assert headlines.headlines(CATALOGUE, scores, [], []) == []


@pytest.mark.parametrize(
    "kept", ["ensemble", "random", "ensemble random", "map dropout", "boston half_cheetah"]
)
def test_a_narrowed_study_speaks_only_of_what_it_ran(reference_scores, kept):
    names = kept.split()
    scores = changed(reference_scores, lambda f: f[f.method.isin(names) | f.problem.isin(names)])
    text = " ".join(
        sentence for part in headlines.answers(CATALOGUE, scores).values() for sentence in part
    )
    assert not re.search(r"\b(nan|inf)\b", text)
    assert "boston" in kept or ("Laplace" not in text and "planner" not in text)


def test_the_recommendation_follows_the_scores(reference_scores):
    assert said(reference_scores, "regression").startswith("Laplace (full) is the safest")
    better = shifted(reference_scores, -10, method="map", metric="nll")
    assert said(better, "regression").startswith("MAP is the safest")


def test_no_method_is_recommended_if_a_constant_beats_it(reference_scores):
    worse = shifted(reference_scores, 2, problem="boston_resampled", metric="nll")
    assert said(worse, "regression").startswith("No method can be recommended")


def test_a_method_with_a_diverged_seed_is_not_recommended(reference_scores):
    frame = reference_scores["regression"]
    event = frame[(frame.method == "laplace_full") & (frame.problem == "boston_resampled")][:1]
    scores = reference_scores | {"regression": pd.concat([frame, event.assign(metric="diverged")])}
    assert said(scores, "regression").startswith("Laplace (subnetwork) is the safest of 5")


@pytest.mark.parametrize(("amount", "has_a_leader"), [(5, False), (-5, True)])
def test_the_survey_names_a_leader_only_if_most_beat_the_baseline(
    reference_scores, amount, has_a_leader
):
    scores = shifted(reference_scores, -amount, metric="nll_rotation", method="constant")
    paragraphs = headlines.answers(CATALOGUE, scores)["field"]
    (text,) = (paragraph for paragraph in paragraphs if "rotated" in paragraph)
    assert ("leads with" in text, "no winner" in text) == (has_a_leader, not has_a_leader)


def test_an_unfinished_exploration_gives_no_final_score(reference_scores):
    def unfinished(frame):
        return frame[(frame.step.fillna(0) < 12_000) | (frame.metric == "intended_steps")]

    scores = changed(reference_scores, unfinished)
    assert said(scores, "cheetah") == "" and "maze" not in said(scores, "environments")


def test_the_first_finding_counts_claims_once_at_their_largest_scale(reference_scores):
    laptop = claims_table.read(ROOT / "results/reference/tables/claims.csv").assign(
        verdict="supported"
    )
    laptop["scale"] = "laptop"
    thesis = laptop[laptop.claim == "last_layer_is_weak"]
    both = pd.concat([laptop, thesis.assign(scale="thesis", verdict="contradicted")])
    first = headlines.headlines(
        CATALOGUE, reference_scores, claims_table.worded_tests(CATALOGUE, both), []
    )[0]
    count = len(
        {
            claim.statement
            for claim in claims_table.all_claims(CATALOGUE)
            if claim.section.startswith("3")
        }
    )
    assert first.sentences[0] == (
        f"In chapter 3, {count - 1} of {count} claims held in every test, 1 failed a test and 0 "
        "stayed unsettled."
    )
    assert first.points[0].startswith("Failed in chapter 3: “The last layer alone is not enough”")


def test_a_claim_is_quoted_once_and_names_its_test_if_another_one_passed(reference_scores):
    judged = claims_table.read(ROOT / "results/reference/tables/claims.csv").assign(
        verdict="supported"
    )
    lost = judged.claim.isin(["laplace_beats_max", "active_beats_model_free"])
    tests = claims_table.worded_tests(
        CATALOGUE, judged.assign(verdict=judged.verdict.mask(lost, "not reproduced"))
    )
    first = headlines.headlines(CATALOGUE, reference_scores, tests, [])[0]
    assert first.points[-1] == (
        "Not reproduced in chapter 4: “Laplace exploration beats MAX's ensemble” and “Active "
        "exploration beats model-free SAC” (on SAC's own policies)."
    )
    assert "2 could not be reproduced with small networks" in first.sentences[-1]
    assert "failed" not in first.sentences[-1]
