import numpy as np
import pytest
import torch
from sklearn import metrics
from torchmetrics.functional import classification

from lapex.metrics.classification import BINS, auroc, class_scores

RANDOM = np.random.default_rng(0)
P = RANDOM.dirichlet([0.5] * 4, 500)
Y = np.where(RANDOM.random(500) < 0.6, P.argmax(1), RANDOM.integers(4, size=500))


def test_scores_are_scikit_learns_and_torchmetrics():
    p, y = torch.tensor(P), torch.tensor(Y)
    by_class = [
        classification.binary_calibration_error(p[:, c].clone(), y == c, BINS) for c in range(4)
    ]
    expected = {
        "accuracy": 100 * metrics.accuracy_score(Y, P.argmax(1)),
        "nll": metrics.log_loss(Y, P),
        "brier": metrics.brier_score_loss(Y, P),
        "ece": 100 * classification.multiclass_calibration_error(p, y, 4, BINS).item(),
        "sce": 100 * np.mean(by_class),
    }
    assert class_scores(Y, P) == pytest.approx(expected, rel=1e-5)


def test_certain_answers_have_finite_scores():
    scores = class_scores(np.array([0, 1]), np.array([[1.0, 0], [1, 0]]))
    assert scores == pytest.approx(
        {"accuracy": 50, "nll": 13.8155, "brier": 1, "ece": 50, "sce": 50}, 1e-4
    )


def test_auroc_counts_pairs_and_half_of_the_ties():
    usual, unusual = RANDOM.integers(5, size=30), RANDOM.integers(1, 6, size=20)
    expected = 100 * np.mean((1 + np.sign(unusual[:, None] - usual)) / 2)
    assert auroc(usual, unusual) == pytest.approx(expected)
