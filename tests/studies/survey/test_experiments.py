"""The architectures, and the scores on which the slides' claims are judged."""

import numpy as np
import pytest
import torch

from lapex import records
from lapex.datasets import digits
from lapex.estimators.settings import EstimatorSettings
from lapex.report.verdicts import verdicts
from lapex.studies.survey import experiment_scores
from lapex.studies.survey.claims import CLAIMS
from lapex.studies.survey.experiments import architectures
from lapex.studies.survey.experiments.image_networks import ARCHITECTURES


def test_the_architectures_have_about_as_many_weights_at_each_size():
    counts = [
        [sum(p.numel() for p in build(width, 8).parameters()) for width in widths]
        for build, widths in ARCHITECTURES.values()
    ]
    np.testing.assert_allclose(counts, [[3000, 12_000, 42_000]] * 4, rtol=0.07)


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_each_architecture_learns_and_laplace_leaves_its_classes(name):
    torch.manual_seed(0)
    (build, widths), data = ARCHITECTURES[name], digits.split(0, 400)
    network = build(widths[0], 8)
    architectures.train(network, data, EstimatorSettings(max_steps=120, learning_rate=0.02))
    found = architectures.predictors(network, data, 0)
    labels = {key: model.predict(data["x_test"]).labels for key, model in found.items()}
    assert (labels["map"] == data["y_test"]).mean() > 0.5
    assert (labels["map"] == labels["temperature_scaling"]).all()
    assert (labels["map"] == labels["laplace_last"]).mean() > 0.9


def experiment(name, by_seed, diverged=()):
    header = {"scale": "laptop", "problem": "survey", "method": name, "utility": "", "settings": {}}
    header |= {"seeds": [*by_seed, *diverged]}
    header["diverged"] = [{"seed": seed, "step": None} for seed in diverged]
    arrays = {f"{s}.{k}": np.array(v) for s, part in by_seed.items() for k, v in part.items()}
    return records.Record("experiment", header, arrays)


def test_diversity_compares_only_different_late_checkpoints():
    values = np.arange(64.0).reshape(8, 8)  # two runs, whose late checkpoints are 2, 3, 6 and 7
    run = experiment("diversity", {0: {"runs": 2, "cosine": values, "disagreement": values}})
    found = experiment_scores.gather([run]).query("metric == 'cosine'").set_index("method").value
    assert found["within_runs"] == np.mean([values[2, 3], values[6, 7]])
    assert found["across_runs"] == values[2:4, 6:].mean()


@pytest.mark.parametrize(
    ("diverged", "expected"), [((), ["not reproduced", "supported"]), ((9,), ["inconclusive"] * 2)]
)
def test_the_claims_on_size_follow_the_slope_unless_a_seed_diverged(diverged, expected):
    names = [f"{a}.map.ece{shift}" for a in ARCHITECTURES for shift in architectures.SHIFTS]
    falling = {seed: dict.fromkeys(names, (9 + seed / 10, 5, 1)) for seed in range(4)}
    scores = experiment_scores.gather([experiment("architectures", falling, diverged)])
    claims = [claim for claim in CLAIMS if claim.sides[0].problem == "architectures"]
    assert verdicts(claims, scores).verdict.tolist() == expected
