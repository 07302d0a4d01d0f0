"""Rows and labels that would calibrate a model wrongly, and the ways in which loaders give them."""

import copy
import pickle
import warnings
from collections import UserDict

import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose
from torch import nn
from torch.nn import functional
from torch.utils import data

import lapex

CLASSES = {"task": "classification"}


def labelled(rows=30):
    return torch.randn(rows, 4), torch.arange(rows) % 3


@pytest.mark.parametrize("copies", [1, 3, 80])
def test_copies_of_rows_do_not_hide_that_they_are_memorised(copies):
    layer, x = nn.Linear(6, 1), torch.randn(5, 6)
    y = layer(x).detach() + 1e-3 * torch.randn(5, 1)
    with pytest.raises(ValueError, match="5 distinct training rows"):
        lapex.from_torch(layer, x.repeat(copies, 1), y.repeat(copies, 1))


def test_training_rows_are_refused_as_held_out_rows_unless_chance_explains_them():
    layer, (x, y) = nn.Linear(4, 3), labelled(300)
    with pytest.raises(ValueError, match="100 of its 100 rows are training rows"):
        lapex.from_torch(layer, x, y, validation=(x[:100], y[:100]), **CLASSES)
    signs = x.sign()
    model = lapex.from_torch(
        layer, signs[:250], y[:250], validation=(signs[250:], y[250:]), **CLASSES
    )
    assert lapex.score(model.predict(signs), y)["nll"] == pytest.approx(np.log(3), abs=0.1)


def test_a_language_models_labels_must_be_shifted():
    module, tokens = nn.Sequential(nn.Embedding(7, 3), nn.Linear(3, 7)), torch.randint(7, (6, 5))
    with pytest.raises(ValueError, match="needs them shifted"):
        lapex.from_torch(module, tokens, tokens, **CLASSES)
    shifted = functional.pad(tokens[:, 1:], (0, 1), value=-100)
    expected = functional.cross_entropy(module(tokens).mT, shifted).item()
    found = lapex.from_torch(module, tokens, shifted, **CLASSES).predict(tokens)
    for prediction in (found, module(tokens).softmax(2)):
        assert lapex.score(prediction, shifted)["nll"] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("method", ["laplace_last", "laplace_full"])
def test_held_out_rows_whose_labels_are_all_ignored_are_refused(method):
    x, y = torch.randn(4, 2, 4, 5), torch.randint(3, (4, 1, 4, 5))
    model = lapex.from_torch(nn.Conv2d(2, 3, 1), x, y, method=method, **CLASSES)
    with pytest.raises(ValueError, match="it has 0"):
        model.calibrate(x, torch.full_like(y, -100))


def test_a_batch_sampler_in_the_samplers_place_gives_each_of_its_rows_once():
    layer, (x, y) = nn.Linear(4, 3), labelled()
    sampler = data.BatchSampler(data.RandomSampler(range(20)), 8, drop_last=True)
    loader = data.DataLoader(data.TensorDataset(x, y), batch_size=None, sampler=sampler)
    expected = lapex.from_torch(layer, x[:20], y[:20], **CLASSES).log_evidence
    assert lapex.from_torch(layer, loader, **CLASSES).log_evidence == pytest.approx(expected)


@pytest.mark.parametrize(
    "batched",
    [
        lambda x, y: list(data.DataLoader(data.TensorDataset(x, y), 15)),
        lambda x, y: [UserDict(image=x[r], label=y[r]) for r in (slice(15), slice(15, 30))],
        lambda x, y: {"image": x, "labels": y},
    ],
)
def test_lists_of_batches_and_mappings_give_what_a_pair_gives(batched):
    layer, training, held_out = nn.Linear(4, 3), labelled(), labelled()
    expected = lapex.from_torch(layer, *training, validation=held_out, **CLASSES)
    found = lapex.from_torch(layer, batched(*training), validation=batched(*held_out), **CLASSES)
    first, second = (model.predict(training[0]).probabilities for model in (found, expected))
    assert_allclose(first, second, rtol=1e-4)


def test_a_log_softmax_changes_nothing_and_keeps_the_kronecker_factors():
    layer, x, y = nn.Linear(40, 50), torch.randn(2, 30, 40), torch.randint(50, (2, 30))
    plain, logged = (
        lapex.from_torch(module, x[0], y[0], validation=(x[1], y[1]), **CLASSES).predict(x[0])
        for module in (layer, nn.Sequential(layer, nn.LogSoftmax(1)))
    )
    assert_allclose(logged.probabilities, plain.probabilities, rtol=1e-3)


def test_scores_match_named_columns_by_name():
    x = np.random.default_rng(0).normal(size=(40, 2))
    y = pd.DataFrame(x * [1, 100], columns=["a", "b"])
    found = lapex.fit("map", x, y, max_steps=20).predict(x)
    errors = ((found.mean - y.to_numpy()) ** 2).mean(0) ** 0.5
    assert_allclose(lapex.score(found, y[["b", "a"]])["rmse"], errors)
    assert_allclose(found.log_prob(y[["b", "a"]]), found.log_prob(y.to_numpy()))
    probabilities = pd.DataFrame({"yes": [0.9, 0.2], "no": [0.1, 0.8]})
    assert lapex.score(probabilities, pd.get_dummies(["yes", "no"]))["accuracy"] == 100


def test_a_copy_or_a_pickle_takes_a_module_that_no_other_call_uses():
    with warnings.catch_warnings(action="ignore"):
        module = nn.utils.weight_norm(nn.Linear(4, 3))
    x, y = labelled()
    model = lapex.from_torch(module, x, y, method="laplace_full", **CLASSES)
    assert model.__reduce__()[1][-1] is not model._network.runner.module
    for twin in (copy.deepcopy(model), pickle.loads(pickle.dumps(model))):
        assert_allclose(twin.predict(x).epistemic, model.predict(x).epistemic)
