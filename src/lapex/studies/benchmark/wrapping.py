"""Times `from_torch` on one row and on a language model, and `FastGGN` on a small batch."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from laplace import Laplace
from laplace.curvature import AsdlGGN
from torch import Tensor, nn
from torch.utils.data import DataLoader, StackDataset

from lapex.api.wrapping import from_torch
from lapex.estimators.laplace.modules.backend import FastGGN
from lapex.rl.specs import PolicySpec
from lapex.studies.benchmark import laplace, library, many_classes, timing
from lapex.studies.benchmark.specs import BenchmarkSpec, Explorations
from lapex.studies.benchmark.timing import Measured, Measurement, medians, milliseconds

SIDE, CLASSES, TRAINING_ROWS, CALLS = 28, 10, 500, 50
FEW_ROWS = 16
WORDS = "a the film story was is not very quite good bad dull moving funny long and but"
SENTENCES, SENTENCE_WORDS, BATCH_ROWS = 256, 14, 32


def measure(sizes: BenchmarkSpec, explorations: Explorations, device: torch.device) -> Measured:
    measurements = [
        *_one_row(sizes),
        *_few_rows(sizes, explorations.large, device),
        *many_classes.measure(sizes),
    ]
    if sizes.language_model:
        measurements += _language_model(sizes)
    return Measured(measurements)


def _digit_networks() -> dict[str, nn.Module]:
    """Untrained classifiers of 28×28 images. The time doesn't depend on their weights."""
    convolutions = nn.Conv2d(1, 16, 3, 2), nn.ReLU(), nn.Conv2d(16, 32, 3, 2), nn.ReLU()
    head = nn.ReLU(), nn.Linear(64, CLASSES)
    return {
        "a CNN": nn.Sequential(*convolutions, nn.Flatten(), nn.Linear(32 * 6 * 6, 64), *head),
        "an MLP": nn.Sequential(nn.Flatten(), nn.Linear(SIDE**2, 64), *head),
    }


def _one_row(sizes: BenchmarkSpec) -> Iterator[Measurement]:
    torch.manual_seed(0)
    x, y = torch.rand(TRAINING_ROWS, 1, SIDE, SIDE), torch.randint(CLASSES, (TRAINING_ROWS,))
    for name, network in _digit_networks().items():
        network.eval().requires_grad_(False)
        model = from_torch(network, x, y, task="classification", validation=(x.flip(2), y))
        calls = (timing.repeated(CALLS, partial(run, x[:1])) for run in (model.predict, network))
        ours, bare = (seconds / CALLS for seconds in medians(sizes.repeats, *calls))
        detail = f"{milliseconds(ours)} against {milliseconds(bare)}"
        title = f"One image through laplace_last, {name}"
        yield Measurement(title, ours / bare, "bare forward passes", detail)


def _few_rows(
    sizes: BenchmarkSpec, exploration: PolicySpec, device: torch.device
) -> Iterator[Measurement]:
    """`FastGGN` against the fastest of all three of the library's backends, and against ASDL."""
    setup = laplace.at_cheetah_size(sizes.changed(rows=FEW_ROWS), exploration, device)
    problem, repeats = setup.problem(), max(1, sizes.repeats // 3)
    rivals = {"": (*library.BACKENDS, AsdlGGN), ", against ASDL": (AsdlGGN,)}
    ours = setup.library_posteriors([FastGGN])
    for title, step in (("fit", problem.fit), ("prediction", problem.predict)):
        fast = library.fastest(step, ours, FEW_ROWS)
        for suffix, backends in rivals.items():
            slow = library.fastest(step, setup.library_posteriors(backends), FEW_ROWS)
            times = timing.rounds(repeats, slow, *[fast] * 5)
            name = f"{FEW_ROWS} rows at {laplace.LARGE}, subnetwork {title}{suffix}"
            yield library.speed_up(name, np.median(times[:, 0]), np.median(times[:, 1:]), slow)


class _TakingOneMapping(nn.Module):
    """The wrapper that laplace-torch needs around a Hugging Face model."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, batch: dict[str, Tensor]) -> Tensor:
        inputs = {name: values for name, values in batch.items() if name != "labels"}
        return self.model(**inputs).logits


def _language_model(sizes: BenchmarkSpec) -> Iterator[Measurement]:
    """The sentences are random words and the labels the model's own, which the time ignores."""
    from transformers import AutoModelForSequenceClassification, AutoTokenizer  # it takes seconds

    model = AutoModelForSequenceClassification.from_pretrained(sizes.language_model).eval()
    words = np.random.default_rng(0).choice(WORDS.split(), (SENTENCES, SENTENCE_WORDS))
    tokenizer = AutoTokenizer.from_pretrained(sizes.language_model)
    x = tokenizer([" ".join(sentence) for sentence in words], padding=True, return_tensors="pt")
    with torch.no_grad():
        y = model(**x).logits.argmax(1)
    loader: DataLoader[Any] = DataLoader(StackDataset(**x, labels=y), BATCH_ROWS)
    fitted: dict[str, Any] = {}

    def fit_ours() -> None:
        fitted["ours"] = from_torch(model, x, y, task="classification")

    def fit_theirs() -> None:
        posterior = Laplace(_TakingOneMapping(model), "classification", "last_layer", "kron")
        posterior.fit(loader)
        posterior.optimize_prior_precision(pred_type="glm")
        fitted["theirs"] = posterior

    steps = {
        "fit": (fit_theirs, fit_ours),
        "prediction": (
            lambda: [fitted["theirs"](batch) for batch in loader],
            lambda: fitted["ours"].predict(x),
        ),
    }
    for title, pair in steps.items():
        slow, fast = medians(max(1, sizes.repeats // 3), *pair)
        note = f"its Kronecker last layer, on {SENTENCES} sentences"
        yield library.speed_up(f"DistilBERT, last-layer {title}", slow, fast, note)
