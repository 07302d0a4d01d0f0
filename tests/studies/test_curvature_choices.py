"""Table S.5's rows are what `lapex.fit` gives with each curvature."""

import pytest
from scipy import stats

import lapex
from lapex.datasets import boston
from lapex.studies.regression.curvature_choices import compare
from lapex.studies.regression.specs import TrainingSpec

SETTINGS = {"hidden": (5,), "epochs": 20, "subnet_size": 30, "validation_folds": None}
BYTES = {"laplace_full": {"diagonal": 4 * 76}, "laplace_subnet": {"full": 4 * 30**2}}
"""The mean's network has 76 weights, and the posterior is stored in single precision."""


@pytest.mark.parametrize("method", BYTES)
def test_each_row_equals_a_separate_fit(method):
    data = boston.split(0)
    found = compare(TrainingSpec(problem="boston", method=method, estimator=SETTINGS), data, 3)
    shapes = {name.partition(".")[0] for name in found}
    assert shapes == {"full", "diagonal", *["kronecker"] * (method == "laplace_full")}
    for shape in shapes:
        model = lapex.fit(
            method,
            data["x_train"],
            data["y_train"],
            seed=3,
            as_is=True,
            curvature=shape,
            **SETTINGS,
        )
        p = model.predict(data["x_test"])
        expected = -stats.norm(p.mean, (p.aleatoric + p.epistemic) ** 0.5).logpdf(data["y_test"])
        assert found[f"{shape}.nll"] == pytest.approx(expected.mean(), rel=1e-4)
    for shape, size in BYTES[method].items():
        assert found[f"{shape}.memory_kb"] == size / 1000
