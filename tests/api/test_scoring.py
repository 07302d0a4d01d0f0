import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import special, stats
from sklearn import metrics

import lapex

RANDOM = np.random.default_rng(0)
MEAN, SPREAD = RANDOM.normal(size=4000), RANDOM.uniform(0.5, 2, 4000)
Y = RANDOM.normal(MEAN, SPREAD)
SHARES = special.softmax(2 * RANDOM.normal(size=(4000, 3)), 1)
LABELS = (RANDOM.uniform(size=(4000, 1)) > SHARES.cumsum(1)).sum(1)


def test_means_and_variances_get_scipys_scores():
    found = lapex.score((MEAN, SPREAD**2), Y)
    low, high = stats.norm(MEAN, SPREAD).interval(0.95)
    assert found["nll"] == pytest.approx(-stats.norm(MEAN, SPREAD).logpdf(Y).mean())
    assert found["coverage"] == pytest.approx(100 * np.mean((low < Y) & (high > Y)))
    assert found["width"] == pytest.approx(np.mean(high - low))
    assert found == pytest.approx(lapex.score(lapex.Prediction(MEAN, SPREAD**2, 0 * MEAN), Y))


def test_several_targets_are_scored_apart():
    both = lapex.score((np.c_[MEAN, 10 * MEAN], 1.0), np.c_[Y, 10 * Y])
    assert both["rmse"] == pytest.approx(metrics.root_mean_squared_error(Y, MEAN) * np.r_[1, 10])


def test_probabilities_get_scikit_learns_scores():
    found = lapex.score(SHARES, LABELS)
    assert found["nll"] == pytest.approx(metrics.log_loss(LABELS, SHARES))
    assert found["brier"] == pytest.approx(metrics.brier_score_loss(LABELS, SHARES))
    names = np.array(["b", "c", "a"])
    assert lapex.score(pd.DataFrame(SHARES, columns=names), names[LABELS]) == pytest.approx(found)
    assert lapex.score(SHARES, np.eye(3)[LABELS]) == found
    binary = lapex.score(SHARES[:, 0], LABELS == 0)
    assert binary["nll"] == pytest.approx(metrics.log_loss(LABELS == 0, SHARES[:, 0]))


@pytest.mark.parametrize(
    ("message", "prediction", "y"),
    [
        ("must be probabilities", np.log(SHARES), LABELS),
        ("must sum to 1", SHARES / 2, LABELS),
        ("must be positive", (MEAN, -SPREAD), Y),
        ("must have the shape", (MEAN, SPREAD), Y[1:]),
        ("holds 3 in row", SHARES, LABELS + 1),
    ],
)
def test_bad_input_is_named(message, prediction, y):
    with pytest.raises(ValueError, match=message):
        lapex.score(prediction, y)


def test_a_calibrated_prediction_is_drawn_on_the_diagonal_and_a_narrow_one_below_it():
    named = {"right": (MEAN, SPREAD**2), r"$\narrow$": (MEAN, SPREAD**2 / 4)}
    figure = lapex.plot_calibration(named, Y, Figure().subplots())
    figure.draw_without_rendering()
    _, right, narrow = (line.get_xydata() for line in figure.axes[0].lines)
    np.testing.assert_allclose(right[:, 1], right[:, 0], atol=2.5)
    assert narrow[-1, 1] == pytest.approx(100 * (2 * stats.norm.cdf(0.98) - 1), abs=2.5)
    points = lapex.plot_calibration(SHARES, LABELS, Figure().subplots()).axes[0].lines[1]
    np.testing.assert_allclose(*points.get_xydata()[2:].T, atol=7)
