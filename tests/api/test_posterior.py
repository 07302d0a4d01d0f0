"""Joint draws, updates and selection, against Gaussian conditioning written out in NumPy."""

import copy
import pickle
import resource
import subprocess
import sys

import numpy as np
import pyarrow
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, special, stats

import lapex
from lapex.estimators import joint
from lapex.support import memory
from lapex.support.registry import METHODS

RANDOM = np.random.default_rng(0)
X, NEW = RANDOM.normal(size=(60, 2)), 2 * RANDOM.normal(size=(12, 2))
Y, NEW_Y = (np.sin(x) * [1, 50] + RANDOM.normal(0, [0.1, 5], x.shape) for x in (X, NEW))
QUICK = {"hidden": (6, 6), "epochs": 30, "members": 4, "subnet_size": 30, "precision": "float64"}
QUICK |= {"leapfrog_steps": 2, "samples": 8, "validation_folds": 2}
POSTERIORS = {
    "dense": ("laplace_subnet", {}),
    "low rank": ("laplace_full", {"hidden": (20, 20)}),
    "last layer": ("laplace_last", {"noise_per_output": True}),
    "diagonal": ("laplace_full", {"curvature": "diagonal"}),
    "kronecker": ("laplace_full", {"curvature": "kronecker"}),
}


@pytest.fixture(scope="module", params=POSTERIORS)
def model(request):
    method, settings = POSTERIORS[request.param]
    return lapex.fit(method, X, Y, **QUICK | settings)


def square(model, x):
    return model.covariance(x).reshape(2 * len(x), -1)


def test_std_interval_and_log_prob_equal_scipys():
    found = lapex.fit("ensemble", X, Y, **QUICK).predict(NEW)
    normal = stats.norm(found.mean, np.sqrt(found.aleatoric + found.epistemic))
    assert_allclose(found.std, normal.std())
    assert_allclose(found.interval(0.8), normal.interval(0.8))
    assert_allclose(found.log_prob(NEW_Y), normal.logpdf(NEW_Y))
    with pytest.raises(ValueError, match="between 0 and 1"):
        found.interval(95)
    with pytest.raises(ValueError, match=r"shape \(12, 2\)"):
        found.log_prob(NEW_Y[:, 0])


def test_draws_have_the_covariance_whose_diagonal_is_the_epistemic_variance(model):
    found, covariance = model.predict(NEW), square(model, NEW)
    assert_allclose(covariance.diagonal(), found.epistemic.ravel(), rtol=1e-9)
    draws = (model.sample(NEW, 8000, seed=1) - found.mean).reshape(8000, -1)
    scale = np.sqrt(np.outer(covariance.diagonal(), covariance.diagonal()))
    assert_allclose(draws.T @ draws / 8000 / scale, covariance / scale, atol=0.07)
    assert_allclose(model.sample(NEW[3:5], 2, seed=1), model.sample(NEW, 2, seed=1)[:, 3:5])
    assert (model.sample(NEW, 2, seed=1) != model.sample(NEW, 2, seed=2)).all()


@pytest.mark.parametrize("steps", [[8], [1, 3, 8], range(1, 9)])
def test_an_update_is_gaussian_conditioning(model, steps):
    before, covariance, seen = model.predict(NEW), square(model, NEW), slice(16)
    marginal = covariance[seen, seen] + np.diag(before.aleatoric.ravel()[seen])
    gain, errors = (
        np.linalg.solve(marginal, covariance[seen]).T,
        (NEW_Y - before.mean).ravel()[seen],
    )
    updated = copy.deepcopy(model)
    for start, stop in zip([0, *steps], steps, strict=False):
        updated.update(NEW[start:stop], NEW_Y[start:stop])
    after, expected = updated.predict(NEW), covariance - gain @ covariance[seen]
    assert_allclose(after.mean.ravel(), before.mean.ravel() + gain @ errors, rtol=1e-7)
    assert_allclose(after.epistemic.ravel(), expected.diagonal(), rtol=1e-7)
    assert_allclose(square(updated, NEW), expected, rtol=1e-6, atol=1e-9)
    gained = stats.multivariate_normal(cov=marginal).logpdf(errors)
    assert updated.log_evidence == pytest.approx(model.log_evidence + gained, rel=1e-8)


def test_a_classifiers_update_finds_the_mode_of_the_linear_model():
    layer, x = torch.nn.Linear(2, 3, bias=False).double(), torch.tensor(NEW)
    labels = (NEW[:, 0] > 0) + 1 * (NEW[:, 1] > 0)
    model = lapex.from_torch(layer, x[:6], labels[:6], method="laplace_full", task="classification")
    start, laplace = layer.weight.detach().numpy().ravel(), model._scaled.estimator

    def hessian(weights, rows):
        shares = special.softmax(rows @ weights.reshape(3, 2).T, 1)
        pairs = zip(shares, rows, strict=True)
        return sum(np.kron(np.diag(p) - np.outer(p, p), np.outer(r, r)) for p, r in pairs)

    precision = hessian(start, NEW[:6]) + float(laplace.prior_precision) * np.eye(6)

    def loss(weights):
        logs = special.log_softmax(NEW[6:] @ weights.reshape(3, 2).T, 1)[range(6), labels[6:]]
        return (weights - start) @ precision @ (weights - start) / 2 - logs.sum()

    mode = optimize.minimize(loss, start, tol=1e-10).x
    model.update(x[6:], labels[6:])
    logits, covariance = laplace.linearised().logits(model._all_rows(x[:1]).values)
    jacobian = np.kron(np.eye(3), NEW[:1])
    expected = jacobian @ np.linalg.solve(precision + hessian(mode, NEW[6:]), jacobian.T)
    assert_allclose(logits[0], jacobian @ mode, atol=1e-5)
    assert_allclose(covariance.matrices[0], expected, atol=1e-5)


def test_sampled_networks_follow_an_update():
    layer, x = torch.nn.Linear(2, 2).double(), torch.tensor(X)
    exact, sampled = (
        lapex.from_torch(layer, x[:5], x[:5], method=method, members=1500, calibrate=False).update(
            NEW, NEW
        )
        for method in ("laplace_full", "laplace_full_mc")
    )
    exact, sampled = exact.predict(X), sampled.predict(X)
    assert (abs(sampled.mean - exact.mean) < 0.15 * np.sqrt(exact.epistemic)).all()
    assert_allclose(sampled.epistemic, exact.epistemic, rtol=0.15)


@pytest.mark.parametrize("method", ["laplace_full", "laplace_last", "ensemble"])
def test_each_pick_most_reduces_the_pools_total_variance(method):
    model = lapex.fit(method, X, Y[:, 1], **QUICK | {"hidden": (40, 30)})
    pool = np.repeat(NEW, 3, 0) + 0.05 * np.random.default_rng(1).normal(size=(36, 2))
    covariance, noise, expected = model.covariance(pool), model.predict(pool).aleatoric, []
    for _ in range(8):
        after = {
            row: covariance - np.outer(column, column) / (column[row] + noise[row])
            for row, column in enumerate(covariance)
            if row not in expected
        }
        expected.append(min(after, key=lambda row: after[row].trace()))
        covariance = after[expected[-1]]
    assert model.select(pool, 8).tolist() == expected


def test_random_projections_pick_nearly_as_well_as_exact_features(monkeypatch):
    model = lapex.fit("laplace_full", X, Y[:, 0], **QUICK | {"hidden": (20, 20)})
    pool = 2 * np.random.default_rng(1).normal(size=(300, 2))

    def variance_left(rows):
        return copy.deepcopy(model).update(pool[rows], 0 * rows).predict(pool).epistemic.sum()

    exact, top = model.select(pool, 10), model.predict(pool).epistemic.argsort()[-10:]
    monkeypatch.setattr(joint, "MOST_FEATURES", 128)
    assert variance_left(model.select(pool, 10)) < 1.05 * variance_left(exact) < variance_left(top)


@pytest.mark.filterwarnings("ignore:hmc hasn't mixed")
@pytest.mark.parametrize("method", lapex.methods())
def test_every_method_is_joint_over_rows_or_names_those_that_are(method):
    task = METHODS[method].tasks[-1]
    model = lapex.fit(method, X, X[:, 0] > 0, task=task, **QUICK | {"validation_folds": None})
    twice = np.repeat(NEW, 2, 0)
    assert_array_equal(
        *(m.predict(X).epistemic for m in (model, pickle.loads(pickle.dumps(model))))
    )
    assert hasattr(model, "log_evidence") == method.startswith("laplace")
    if method in ("map", "swa", "duq", "ddu", "dropout", "dropout_ensemble"):
        with pytest.raises(ValueError, match=rf"{method} has no `sample`\. These do: ensemble"):
            model.sample(twice)
        return
    draws = model.sample(twice, 6)
    assert_allclose(draws[:, ::2], draws[:, 1::2], atol=1e-6)
    assert_allclose(draws.sum(2), 1, atol=1e-6)
    assert sorted(model.select(twice, 24)) == list(range(24))


def test_the_evidence_is_a_density_in_the_units_of_y():
    small, large = (lapex.fit("laplace_last", X, unit * Y[:, 0], **QUICK) for unit in (1, 8))
    assert small.log_evidence - large.log_evidence == pytest.approx(60 * np.log(8))


def test_bad_input_is_named_and_leaves_the_model_as_it_was(model):
    before = model.predict(NEW).mean
    calls = {
        "pool has only 12": lambda: model.select(NEW, 13),
        "k must be a whole number": lambda: model.select(NEW, 0.5),
        "at least one row": lambda: model.sample(NEW[:0]),
        "x has 1 columns": lambda: model.covariance(NEW[:, :1]),
        "no finite number in row 0": lambda: model.update(NEW, NEW_Y * np.nan),
        r"shape \(12, 2\)": lambda: model.update(NEW, NEW_Y[:5]),
        "row 1 of x .* overflows": lambda: model.update([[0, 0], [1.7e308, 1e308]], Y[:2]),
        "covariance of 1,000,000 rows needs": lambda: model.covariance(np.zeros((10**6, 2))),
    }
    for message, call in calls.items():
        with pytest.raises(ValueError, match=message):
            call()
    assert_array_equal(model.predict(NEW).mean, before)


def test_only_laplace_can_be_updated():
    with pytest.raises(ValueError, match=r"map has no `update`\. These do: laplace_full"):
        lapex.fit("map", X, Y, **QUICK).update(X, Y)


def test_an_arrow_table_is_matched_by_name_and_its_text_is_encoded():
    table = pyarrow.table({"a": X[:, 0], "side": np.where(X[:, 1] > 0, "up", "down")})
    model = lapex.fit("map", table, pyarrow.chunked_array([Y[:, 0]]), **QUICK)
    expected = lapex.fit("map", table.to_pandas(), Y[:, 0], **QUICK).predict(table.to_pandas())
    assert_array_equal(model.predict(table.select(["side", "a"])).mean, expected.mean)


def test_a_wide_short_table_fits():
    x = np.random.default_rng(0).normal(size=(20, 2000))  # a dense curvature would take 500 GB
    model = lapex.fit("laplace_full", x, x[:, 0], epochs=2, validation_folds=None)
    assert (model.predict(x).epistemic > 0).all()


def test_a_plug_in_that_forgets_the_members_axis_is_refused(monkeypatch):
    monkeypatch.setitem(METHODS, "flat", METHODS["swa"])  # so that the entry is removed afterwards

    @lapex.register_method("flat")
    class Flat(lapex.Estimator):
        def predict(self, x):
            return lapex.Predictive(*self.heads.moments(self.network(x)[0]))

    with pytest.raises(ValueError, match=r"means of shape \(12, 2\)"):
        lapex.fit("flat", X, Y, **QUICK).predict(NEW)


@pytest.mark.skipif(sys.platform != "linux", reason="the limits are Linux's")
@pytest.mark.parametrize("limit", [resource.RLIMIT_AS, resource.RLIMIT_DATA])
def test_a_posterior_beyond_a_ulimit_is_refused(limit):
    code = f"""
import resource, numpy, psutil, lapex
lapex.fit("map", numpy.zeros((20, 2)), numpy.zeros(20), max_steps=1)  # libraries take memory
used = psutil.Process().memory_info()
most = used.{"vms" if limit == resource.RLIMIT_AS else "data"} + 10**9
resource.setrlimit({limit}, (most, most))
lapex.fit("laplace_full", numpy.zeros((9000, 2)), numpy.zeros(9000), hidden=(80, 80))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "6,801 weights needs 2.2 GB, and 1.0 GB is free" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="the limits are Linux's")
@pytest.mark.parametrize(
    ("line", "file"),
    [("0::/job/step", "job/memory.max"), ("4:memory:/job", "memory/memory.limit_in_bytes")],
)
def test_the_limit_of_an_enclosing_control_group_counts(line, file, tmp_path, monkeypatch):
    (tmp_path / file).parent.mkdir()
    (tmp_path / file).write_text("1000000\n")
    (tmp_path / "membership").write_text(f"{line}\n")
    monkeypatch.setattr(memory, "GROUPS", tmp_path)
    monkeypatch.setattr(memory, "MEMBERSHIP", tmp_path / "membership")
    with pytest.raises(ValueError, match=r"and 0\.0 GB is free"):
        lapex.fit("laplace_full", X, Y, **QUICK)


def test_without_the_evidence_a_linear_model_has_the_closed_form_at_the_training_prior():
    random = np.random.default_rng(0)
    x, y = random.normal(size=(30, 2)), random.normal(size=30)
    plain = {"standardise_inputs": False, "standardise_targets": False, "validation_folds": None}
    plain |= {"hidden": (), "epochs": 2, "curvature_weighted": False, "precision": "float64"}
    model = lapex.fit("laplace_full", x, y, prior_precision=7, tune_by_evidence=False, **plain)
    features = np.c_[x, np.ones(30)]
    expected = features @ np.linalg.inv(features.T @ features + 7 * np.eye(3)) @ features.T
    np.testing.assert_allclose(model.predict(x).epistemic, expected.diagonal(), rtol=1e-6)
