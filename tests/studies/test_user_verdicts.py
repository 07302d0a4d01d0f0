import numpy as np
import pytest

from lapex.report.scores import as_frame
from lapex.studies.own_environment import report as exploration
from lapex.studies.own_table import verdict as comparison

RANDOM = np.random.default_rng(0)


def compared(diverged=(), **means):
    shared = RANDOM.normal(0, 1, 10)  # what the splits have in common, which pairing removes
    rows = [("laptop", "y", method, "", 0, "diverged", None, 1) for method in diverged]
    for seconds, (method, mean) in enumerate(reversed(means.items())):
        for seed in range(10):
            who, wobble = ("laptop", "y", method, "", seed), 0.1 * (-1) ** (seed + seconds)
            rows.append((*who, "nll", None, mean + shared[seed] + wobble))
            rows.append((*who, "fit_seconds", None, seconds))
    return comparison.verdict(as_frame(rows))


def test_compare_names_a_winner_or_a_tie():
    assert compared(ensemble=1, map=1.5).startswith("Use ensemble")
    # The plain t-interval, of ±0.15, would call this one. Shared rows widen it to ±0.22.
    tie = compared(ensemble=1, dropout=1.18, map=3)
    assert (
        "A tie on random splits: ensemble and dropout." in tie
        and "quickest of them is dropout" in tie
    )
    assert compared(["ensemble"], ensemble=0, dropout=1, map=2).startswith("Use dropout")
    assert compared(ensemble=1).startswith("No verdict")


def test_compare_says_when_no_network_beats_the_baselines():
    assert "No network beats the baselines: linear has" in compared(linear=1, map=2, constant=3)
    assert "No network beats" in compared(map=1, linear=1.1)  # a lead within chance is none
    assert "map clearly beats the best baseline, linear." in compared(map=1, linear=2, constant=3)


@pytest.mark.parametrize(
    ("excess", "expected"),
    [([1, 1.1, 0.9], "map clearly has the lowest NLL."), ([2, -1, 0.5], "all the methods tie.")],
)
def test_a_lead_across_gaps_must_exceed_chance(excess, expected):
    rows = [
        ("laptop", "y", method, "", seed, metric, None, value + (method == "dropout") * more)
        for seed, value in enumerate([1, 5, 3])
        for metric, more in (("nll", 1), ("nll_gap", excess[seed]))
        for method in ("map", "dropout")
    ]
    assert comparison.verdict(as_frame(rows)).endswith(f"Across gaps in the data, {expected}")


@pytest.mark.parametrize(("metric", "word"), [("coverage", "Better"), ("model_error", "Worse")])
def test_explore_compares_with_random_actions(metric, word):
    curves = {
        ("random", ""): [5, 6, 7],
        ("dropout", "renyi"): [9, 10.2, 11],
        ("map", "entropy"): [7, 5, 6],
    }
    rows = [
        ("laptop", "env", *explorer, seed, metric, 100, value)
        for explorer, values in curves.items()
        for seed, value in enumerate(values)
    ]
    text = exploration.verdict(as_frame(rows), metric)
    assert (
        f"{word} than random actions: MC dropout" in text
        and "Tied with random actions: MAP" in text
    )
