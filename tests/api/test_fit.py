import json
import pickle

import numpy as np
import pandas as pd
import pytest

import lapex
from lapex import records
from lapex.studies.benchmark.laplace import fit_costs
from lapex.studies.benchmark.timing import in_fresh_process
from lapex.support.errors import LapexError
from lapex.support.registry import METHODS

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(60, 3))
Y = X[:, :2] * [1, 100] + [0, 1000] + 0.1 * RANDOM.normal(size=(60, 2))
QUICK = {"hidden": (8, 8), "epochs": 20, "members": 3, "subnet_size": 30, "leapfrog_steps": 3}
LAPLACE = ["laplace_full", "laplace_last", "laplace_subnet"]


def moments(model, x=X):
    prediction = model.predict(x)
    return np.array([prediction.mean, prediction.aleatoric, prediction.epistemic])


@pytest.mark.filterwarnings("ignore:hmc hasn't mixed")
@pytest.mark.parametrize("method", lapex.methods("regression"))
def test_a_seed_fixes_the_fit_and_a_saved_model_predicts_the_same(method, tmp_path):
    model = lapex.fit(method, X, Y, seed=3, **QUICK)
    model.save(tmp_path / "model")
    assert moments(model).shape == (3, 60, 2)
    assert (moments(model)[2] > 0).any() == (method not in ("map", "swa"))
    np.testing.assert_array_equal(moments(lapex.load(tmp_path / "model")), moments(model))
    np.testing.assert_array_equal(moments(lapex.fit(method, X, Y, seed=3, **QUICK)), moments(model))
    assert (moments(lapex.fit(method, X, Y, seed=4, **QUICK))[0] != moments(model)[0]).any()


def test_predictions_have_the_shape_and_units_of_y():
    plain = moments(lapex.fit("laplace_last", X, Y[:, 0], **QUICK))
    scaled = moments(lapex.fit("laplace_last", X + 1e9, 1000 * Y[:, :1] + 5, **QUICK), X + 1e9)
    assert (plain.shape, scaled.shape) == ((3, 60), (3, 60, 1))
    np.testing.assert_allclose(scaled[0, :, 0], 1000 * plain[0] + 5, atol=0.05)
    np.testing.assert_allclose(scaled[1:, :, 0], 1e6 * plain[1:], rtol=1e-3)


def test_a_data_frame_is_read_by_column_name():
    frame = pd.DataFrame(X, columns=["a", "b", 2020])
    model = lapex.fit("map", frame, pd.Series(Y[:, 0]), **QUICK)
    np.testing.assert_array_equal(moments(model, frame[[2020, "b", "a"]]), moments(model))
    with pytest.raises(LapexError, match=r"lacks columns .*: b"):
        model.predict(frame.drop(columns="b"))
    assert moments(model, frame[:0]).shape == (3, 0)


@pytest.mark.parametrize("method", ["laplace_full", "laplace_subnet"])
def test_sine_with_a_gap(method):
    x = np.r_[np.linspace(-4, -1.5, 150), np.linspace(1.5, 4, 150)]
    y = np.sin(2 * x) + np.random.default_rng(1).normal(0, 0.3, 300)
    model = lapex.fit(method, x, y, hidden=(20, 20), subnet_size=300)
    plain = lapex.fit(method, x, y, hidden=(20, 20), subnet_size=300, curvature_weighted=False)
    assert plain._scaled.estimator.noise.item() * y.std() == pytest.approx(0.3, rel=0.2)
    assert np.sqrt(model.predict(x).aleatoric.mean()) == pytest.approx(0.3, rel=0.2)
    assert model.predict([0.0]).epistemic[0] > 5 * np.median(model.predict(x).epistemic)


@pytest.mark.parametrize("method", LAPLACE)
@pytest.mark.parametrize("curvature", ["full", "kronecker", "diagonal"])
@pytest.mark.parametrize(
    ("x", "y"),
    [
        (np.ones((20, 3)), Y[:20]),
        (X, np.zeros((60, 2))),
        (X[:1], Y[:1]),
        (X[:, [0, 0, 0]], X[:, :2]),
    ],
    ids=["equal rows", "constant targets", "one row", "equal columns"],
)
def test_degenerate_data_give_finite_variances(method, curvature, x, y):
    if (method, curvature) == ("laplace_subnet", "kronecker"):
        with pytest.raises(LapexError, match="whole layers"):
            lapex.fit(method, x, y, curvature=curvature)
        return
    variances = moments(lapex.fit(method, x, y, curvature=curvature, **QUICK))[1:]
    assert np.isfinite(variances).all()
    assert (variances >= 0).all()


def test_a_posterior_too_large_is_refused_before_training(monkeypatch):
    monkeypatch.setattr("lapex.networks.training.Trainer.step", lambda *_: pytest.fail("trained"))
    with pytest.raises(LapexError, match=r"791,042 weights needs [\d,.]+ GB.*laplace_subnet"):
        lapex.fit("laplace_full", np.tile(X, (999, 1)), np.tile(Y, (999, 1)), hidden=(512,) * 4)


def test_a_subnetwork_of_a_large_network_fits_in_little_memory():
    spread = list(range(0, 800_000, 800))
    model = {"hidden": [512] * 4, "noise_per_output": False}
    assert in_fresh_process(fit_costs, model, spread, [256, 1024], 1, 19)[-1] < 1


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        (("map", X, np.where(np.arange(60) == 17, np.nan, Y[:, 0])), {}, "y has no .* row 17"),
        (("map", np.where(np.eye(60, 3), np.inf, X), Y), {}, "x has no .* row 0, column 0"),
        (("map", pd.DataFrame({"a": [1, 2], "b": [3, "z"]}), [1, 2]), {}, "row 1, column 'b'.* z"),
        (("map", X, Y[:5]), {}, "60 rows and y has 5"),
        (("map", X[:0], Y[:0]), {}, "no rows"),
        (("map", X[None], Y), {}, r"\(1, 60, 3\)"),
        (("map", [[1, 2], [3]], [1, 2]), {}, "differ in length"),
        (("laplace_subnett", X, Y), {}, "Did you mean 'laplace_subnet'"),
        (("map", X, Y), {"epoch": 3}, "'epoch'. Did you mean 'epochs'"),
        (("map", X, Y), {"epochs": 0}, "'epochs'.* greater than or equal to 1"),
        (("map", X, Y), {"activation": "swihs"}, "Did you mean 'swish'"),
        (("map", X, Y), {"seed": 0.5}, "whole number"),
        (("dropout", X, Y), {"hidden": ()}, "hidden layer"),
    ],
)
def test_bad_input_is_named(arguments, settings, message):
    with pytest.raises(LapexError, match=message):
        lapex.fit(*arguments, **settings)


def test_load_refuses_pickles_torn_files_and_other_versions(tmp_path):
    path = tmp_path / "model"
    lapex.fit("map", X, Y, **QUICK).save(path)
    whole = path.read_bytes()
    for damaged in (whole[: len(whole) // 2], b"", pickle.dumps(print)):
        path.write_bytes(damaged)
        with pytest.raises(LapexError, match="damaged"):
            lapex.load(path)
    header = json.dumps({"format_version": 99, "kind": "model"}).encode()
    np.savez(tmp_path / "future.npz", header=np.frombuffer(header, np.uint8))
    with pytest.raises(LapexError, match="format version 99"):
        lapex.load(tmp_path / "future.npz")
    np.savez(tmp_path / "objects.npz", header=np.array([print], object))
    with pytest.raises(LapexError, match="allow_pickle=False"):
        lapex.load(tmp_path / "objects.npz")
    records.write(path, records.Record("buffer", {}))
    with pytest.raises(LapexError, match="'buffer', not 'model'"):
        lapex.load(path)


def test_a_plugin_may_keep_a_name_that_the_survey_uses(monkeypatch, tmp_path):
    monkeypatch.setitem(METHODS, "swag", METHODS["swag"])

    @lapex.register_method("swag")
    class Mine(lapex.Estimator):
        def predict(self, x):
            return lapex.Predictive(*self.heads.moments(self.network(x)))

    model = lapex.fit("swag", X, Y, **QUICK)
    np.testing.assert_array_equal(moments(model), moments(lapex.fit("map", X, Y, **QUICK)))
    assert "swag" not in lapex.methods("classification")
    model.save(tmp_path / "model")
    monkeypatch.undo()
    with pytest.raises(LapexError, match="Import the file"):
        lapex.load(tmp_path / "model")


def test_a_gap_is_refused_with_its_columns_name_and_the_remedy():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 2)), columns=["area", "price"])
    with_gaps = table.drop(index=3).reindex(table.index)
    with pytest.raises(ValueError, match=r"column 'area'.*fit with `fill_gaps=True`"):
        lapex.fit("map", with_gaps[["area"]], table.price)
    with pytest.raises(ValueError, match=r"column 'price'.*Fix or remove them\.$"):
        lapex.fit("map", table[["area"]], with_gaps.price, fill_gaps=True)
