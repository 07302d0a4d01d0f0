"""Every method as a classifier, and Laplace's softmax posteriors against laplace-torch's."""

import warnings

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import special, stats

import lapex
from lapex.estimators.forecast import UNADJUSTED
from lapex.estimators.laplace import library
from lapex.estimators.laplace.forecasts import SoftmaxForecast
from lapex.estimators.laplace.likelihoods import Softmax
from lapex.estimators.laplace.logits import DenseCovariance
from lapex.estimators.laplace.posterior import Posterior
from lapex.estimators.laplace.subset import Subset
from lapex.estimators.predictive import Categorical
from lapex.networks.mlp import OneHeadedMLP
from lapex.support.errors import LapexError
from lapex.support.runtime import Runtime

RANDOM = np.random.default_rng(0)
CODES = np.arange(90) % 3
X = 3 * np.eye(3)[CODES] + RANDOM.normal(0, 0.6, (90, 3))
Y = np.array(["ant", "bee", "cat"])[CODES]
QUICK = {"task": "classification", "hidden": (8,), "epochs": 60, "members": 3, "samples": 12}
QUICK |= {"learning_rate": 0.03, "iterations": 8, "leapfrog_steps": 4, "subnet_size": 30}


@pytest.mark.filterwarnings("ignore:hmc hasn't mixed")
@pytest.mark.parametrize("method", lapex.methods())
def test_every_method_classifies_and_predicts_the_same_once_loaded(method, tmp_path):
    model = lapex.fit(method, X, Y, **QUICK)
    model.save(tmp_path / "model")
    p = model.predict(X)
    np.testing.assert_equal(vars(lapex.load(tmp_path / "model").predict(X)), vars(p))
    assert p.classes.tolist() == ["ant", "bee", "cat"] and (p.labels == Y).mean() > 0.85
    np.testing.assert_allclose(p.probabilities.sum(1), 1)
    assert (p.epistemic >= 0).all() and p.epistemic.any() == (method not in ("map", "swa"))
    total = p.aleatoric + (0 if method in ("duq", "ddu") else p.epistemic)
    np.testing.assert_allclose(total, stats.entropy(p.probabilities, axis=1), atol=1e-5)
    assert model.predict(X[:0]).probabilities.shape == (0, 3)


@pytest.mark.parametrize(
    ("weights", "curvature", "rows"),
    [
        ("all", "full", 90),
        ("all", "full", 5),  # the low-rank shortcut
        ("all", "kronecker", 90),
        ("all", "diagonal", 90),
        ("last_layer", "full", 90),
        ("subnetwork", "full", 90),
    ],
)
def test_evidence_and_predictives_are_laplace_torchs(weights, curvature, rows):
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        from laplace import Laplace
    network = OneHeadedMLP.random((3, 6, 3), "tanh", 1, Runtime(0), torch.float64)
    subset = {
        "all": Subset.everything(network),
        "last_layer": Subset.last_layer(network),
        "subnetwork": Subset(network, torch.arange(1, 45, 2)),
    }[weights]
    x, y, new = torch.tensor(X[:rows]), torch.tensor(CODES[:rows]), torch.tensor(-X[:7])
    ours = Posterior(subset, curvature, Softmax(), rows=rows)
    ours.fit(x, torch.eye(3, dtype=x.dtype)[y])
    prior, one = ours.tune(None)

    options = {"subnetwork_indices": subset.indices} if weights == "subnetwork" else {}
    module, structure = library.mean_module(network), library.STRUCTURES[curvature]
    theirs = Laplace(module, "classification", weights, structure, prior_precision=prior, **options)
    theirs.fit(library.batches(x, y, rows))
    evidence = theirs.log_marginal_likelihood().item()
    assert ours.log_evidence(prior, one).item() == pytest.approx(evidence, rel=1e-6)
    assert all(ours.log_evidence(factor * prior, one) < evidence + 1e-4 for factor in (0.8, 1.2))
    theirs.prior_precision = torch.ones(1, dtype=x.dtype)
    ours.factorise(one, one)
    for link, tolerance in (("probit", 1e-6), ("bridge", 1e-6), ("mc", 0.04)):
        expected = theirs(new, pred_type="glm", link_approx=link, n_samples=20_000)
        found = SoftmaxForecast(*ours.logits(new), link, Runtime(0)).predictive(UNADJUSTED).mean
        torch.testing.assert_close(found, expected.detach(), atol=tolerance, rtol=0)


def through(link, mean, covariance):
    return SoftmaxForecast(mean, DenseCovariance(covariance), link, Runtime(0)).predictive(
        UNADJUSTED
    )


def test_the_centred_probit_is_mackays_formula_for_two_classes():
    mean, covariance = torch.tensor([[0.5, 2.0]]), torch.tensor([[[3.0, 1], [1, 5]]])
    found = through("centred_probit", mean, covariance).mean[0, 1]
    assert found == pytest.approx(special.expit(1.5 / np.sqrt(1 + np.pi / 8 * (3 + 5 - 2))))


def test_the_centred_probit_ignores_what_the_logits_share_as_the_softmax_does():
    random = np.random.default_rng(1)
    mean, root = random.normal(0, 2, 5), random.normal(0, 0.5, (5, 5))
    shared = root + random.normal(0, 4, 5)  # the same noise is added to every logit
    draws = mean + random.normal(size=(200_000, 5)) @ shared.T
    expected = special.softmax(draws, 1).mean(0)

    def linked(link, mean, root):
        moments = torch.tensor(mean[None]), torch.tensor((root @ root.T)[None])
        return through(link, *moments).mean[0].numpy()

    centred = linked("centred_probit", mean + 7, shared)
    np.testing.assert_allclose(centred, linked("centred_probit", mean, root), rtol=1e-9)
    assert (
        stats.entropy(expected, centred)
        < stats.entropy(expected, linked("probit", mean, shared)) / 2
    )


def test_a_saved_classifier_keeps_the_link_that_it_was_given(tmp_path):
    found = {}
    for link in ("probit", "centred_probit"):
        (model := lapex.fit("laplace_last", X, Y, link=link, **QUICK)).save(tmp_path / link)
        found[link] = lapex.load(tmp_path / link).predict(X).probabilities
        np.testing.assert_array_equal(found[link], model.predict(X).probabilities)
    by_default = lapex.fit("laplace_last", X, Y, **QUICK).predict(X).probabilities
    np.testing.assert_array_equal(by_default, found["centred_probit"])
    assert not np.allclose(by_default, found["probit"])


def test_the_bridge_recovers_a_dirichlet_and_its_mutual_information():
    alpha = np.array([4.0, 1.5, 8])
    mean = np.log(alpha) - np.log(alpha).mean()
    inverse = 1 / alpha  # Hennig's map from a Dirichlet to its Gaussian
    covariance = np.diag(inverse) - (inverse[:, None] + inverse - inverse.sum() / 3) / 3
    moments = torch.tensor(mean[None]), torch.tensor(covariance[None] + 1)
    found = Categorical(**vars(through("bridge", *moments)))
    np.testing.assert_allclose(found.mean[0], alpha / alpha.sum())
    draws = RANDOM.dirichlet(alpha, 200_000)
    information = stats.entropy(alpha) - stats.entropy(draws, axis=1).mean()
    assert found.epistemic.item() == pytest.approx(information, rel=0.03)


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        (CODES * 10 - 10, [-10, 0, 10]),
        (CODES > 0, [False, True]),
        (CODES.astype(np.float16) / 2, [0, 0.5, 1]),
        (torch.tensor(CODES[:, None]), [0, 1, 2]),
        (pd.Series(Y, dtype=pd.CategoricalDtype(["eel", *Y[2::-1]])), ["eel", "cat", "bee", "ant"]),
    ],
)
def test_labels_come_back_as_they_went_in(y, classes):
    p = lapex.fit("laplace_last", X, y, **QUICK).predict(X)
    assert p.classes.tolist() == classes
    assert (p.labels == np.asarray(y).ravel()).mean() > 0.9


@pytest.mark.parametrize(
    ("method", "y", "settings", "message"),
    [
        ("duq", X[:, 0], {"task": "regression"}, "duq does only classification"),
        ("ddu", X[:, 0], {"task": "regression"}, "ddu does only classification"),
        ("map", Y, {"task": "clasification"}, "Did you mean 'classification'"),
        ("map", ["ant"] * 90, {}, "needs two classes"),
        ("map", [*Y[:5], None, *Y[6:]], {}, "no class in row 5"),
        ("map", np.eye(3)[CODES], {}, "one column of classes"),
        ("map", X[:, 0], {}, "Is the task regression"),
        ("map", np.arange(90), {}, "Is the task regression"),
        ("map", Y, {"temperature": 0.5}, "map has no `temperature`. These do: .*hmc"),
        ("hmc", Y, {"mixup": 0.5}, "hmc has no `mixup`"),
        ("sgld", Y, {"prior_precision": 0}, "can't be 0"),
        ("ddu", Y, {"hidden": ()}, "hidden layer"),
        ("laplace_full", Y, {"backend": "laplace_torch"}, "only regression"),
    ],
)
def test_bad_input_is_named(method, y, settings, message):
    with pytest.raises(LapexError, match=message):
        lapex.fit(method, X, y, **QUICK | settings)


@pytest.mark.parametrize(
    ("y", "classes"),
    [(Y.astype(bytes), ["ant", "bee", "cat"]), (pd.cut(CODES, [-1, 0, 2]), ["(-1, 0]", "(0, 2]"])],
)
def test_other_labels_become_text_with_a_warning(y, classes):
    with pytest.warns(UserWarning, match="will come back as text"):
        model = lapex.fit("map", X, y, **QUICK)
    assert model.predict(X).classes.tolist() == classes


def test_a_bridge_that_overrules_its_network_warns():
    y = np.arange(96) % 8
    x = 3 * np.eye(8)[y] + np.random.default_rng(0).normal(0, 0.6, (96, 8))
    settings = QUICK | {"validation_folds": None, "subnet_size": 5}
    with pytest.warns(UserWarning, match="overrules the network's class") as caught:
        model = lapex.fit("laplace_subnet", x, y, **settings, link="bridge")
    differs = model.predict(x).labels != lapex.fit("map", x, y, **settings).predict(x).labels
    assert f"on {differs.mean():.0%} of" in str(caught[0].message)
    with warnings.catch_warnings(action="error", category=UserWarning):
        lapex.fit("laplace_full", x, y, **settings, link="bridge")
