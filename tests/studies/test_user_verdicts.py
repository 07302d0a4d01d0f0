import numpy as np
import pytest

from lapex.reporting.scores import as_frame
from lapex.studies.own_environment import report as exploration
from lapex.studies.own_table import table as comparison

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
