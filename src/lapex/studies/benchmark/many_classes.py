"""Times `from_torch` on a head of many classes. It imports nothing that a user wouldn't."""

from collections.abc import Iterator

import torch
from torch import nn

from lapex.api.wrapping import from_torch
from lapex.pipeline.hardware import use_cpu
from lapex.studies.benchmark import timing
from lapex.studies.benchmark.specs import BenchmarkSpec
from lapex.studies.benchmark.timing import Measurement

LOGIT_SCALE = 5
"""It makes the random head about as confident as a trained one."""


def measure(sizes: BenchmarkSpec) -> Iterator[Measurement]:
    classes, features, rows = shape = sizes.large_head
    seconds, peak = timing.in_fresh_process(costs, *shape, torch.get_num_threads())
    name = f"{classes:,} classes, {features} features and {rows:,} rows"
    yield Measurement(name, seconds, "seconds", "to fit, to calibrate on as many, and to predict")
    yield Measurement(name, peak, "GB at its peak", "with the imports")


def costs(classes: int, features: int, rows: int, threads: int) -> tuple[float, float]:
    """Returns the seconds, and the process's peak GB."""
    use_cpu(threads)
    torch.manual_seed(0)
    head, x = nn.Linear(features, classes), torch.randn(2, rows, features)
    head.weight.data *= LOGIT_SCALE
    y = torch.distributions.Categorical(logits=head(x)).sample()

    def fit_and_predict() -> None:
        model = from_torch(head, x[0], y[0], task="classification", validation=(x[1], y[1]))
        model.predict(x[1])

    return timing.seconds(fit_and_predict), timing.peak_gb()
