import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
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
