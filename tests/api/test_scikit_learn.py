import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import lapex

QUICK = {"hidden": (8,), "max_steps": 60, "learning_rate": 0.05, "validation_folds": None}
X = np.random.default_rng(0).normal(size=(80, 2))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("kind", [lapex.Regressor, lapex.Classifier])
def test_scikit_learns_own_checks_pass(kind):
    results = check_estimator(kind(**QUICK))
    assert sum(result["status"] == "passed" for result in results) > 40


def test_a_search_over_a_pipeline_varies_the_settings():
    pipeline = make_pipeline(StandardScaler(), lapex.Regressor(**QUICK))
    grid = {"regressor__epochs": [1, 60], "regressor__method": ["laplace_last"]}
    best = GridSearchCV(pipeline, grid, cv=2).fit(X, X[:, 0]).best_estimator_
    rows = best[0].transform(X)
    model = lapex.fit("laplace_last", rows, X[:, 0], epochs=60, precision="float64", **QUICK)
    expected = model.predict(rows)
    np.testing.assert_allclose(best.predict(X, return_std=True), (expected.mean, expected.std))


def test_a_misspelt_setting_is_named_when_fitting():
    with pytest.raises(ValueError, match="Did you mean 'epochs'"):
        lapex.Classifier().set_params(epoch=3).fit(X, X[:, 0] > 0)


def test_a_sparse_encoder_can_come_before_it():
    codes = np.arange(80)[:, None] % 4
    sparse, dense = (
        make_pipeline(OneHotEncoder(sparse_output=kind), lapex.Regressor(**QUICK)).fit(
            codes, X[:, 0]
        )
        for kind in (True, False)
    )
    np.testing.assert_array_equal(sparse.predict(codes), dense.predict(codes))


def test_a_frame_with_text_gaps_groups_and_logarithms_gives_what_fit_gives():
    frame = pd.DataFrame({"a": X[:, 0], "side": np.where(X[:, 1] > 0, "up", "down")})
    frame = frame.assign(a=frame.a.mask(frame.index == 3), patient=frame.index // 4)
    y = pd.Series(np.exp(X[:, 1]), name="price")
    options = QUICK | {"fill_gaps": True, "log": "price", "validation_folds": 2}
    regressor = lapex.Regressor("map", **options).fit(frame, y, groups="patient")
    model = lapex.fit("map", frame, y, groups="patient", precision="float64", **options)
    np.testing.assert_array_equal(regressor.predict(frame), model.predict(frame).mean)


def test_a_third_positional_argument_is_the_weights():
    weights = np.arange(80) % 2
    weighted = lapex.Regressor(**QUICK).fit(X, X[:, 0], weights)
    alone = lapex.Regressor(**QUICK).fit(X[1::2], X[1::2, 0])
    np.testing.assert_allclose(weighted.predict(X), alone.predict(X))


def test_a_search_hands_each_fit_its_groups(monkeypatch):
    seen, groups = [], np.arange(80) // 8

    def spy(*arguments, **options):
        seen.append(set(options["groups"]))
        return lapex.fit(*arguments, **options)

    monkeypatch.setattr("lapex.api.scikit_learn.fit", spy)
    with config_context(enable_metadata_routing=True):
        regressor = lapex.Regressor("map", **QUICK).set_fit_request(groups=True)
        GridSearchCV(regressor, {"epochs": [2]}, cv=GroupKFold(2)).fit(X, X[:, 0], groups=groups)
    assert not seen[0] & seen[1] and seen[0] | seen[1] == seen[2] == set(groups)
