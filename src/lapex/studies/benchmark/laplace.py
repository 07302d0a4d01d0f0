"""Times our Laplace against laplace-torch's, at the size the thesis gives for HalfCheetah."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from lapex.estimators.ensemble import Ensemble
from lapex.estimators.laplace import evidence
from lapex.estimators.laplace.estimator import Subnet
from lapex.estimators.laplace.library import batches, library_posterior
from lapex.estimators.laplace.posterior import Posterior
from lapex.estimators.laplace.sampled import SampledNetworks
from lapex.estimators.laplace.subset import Subset
from lapex.estimators.point import Point
from lapex.exploration.explore import Exploration
from lapex.loops import Loops
from lapex.pipeline.hardware import use_cpu
from lapex.runtime import Runtime
from lapex.settings.estimator import EstimatorSettings
from lapex.studies.benchmark import timing
from lapex.studies.benchmark.timing import Measurement, medians, milliseconds, rounds, seconds

INPUTS, OUTPUTS = 23, 17
EVIDENCE_STEPS, LIBRARY_EVIDENCE_STEPS = 50, 2
LIBRARY_BATCHES = (1, 2, 4, 8)
"""Batch sizes for laplace-torch, which gets the fastest. Its cost is quadratic in the size."""


class Setup(NamedTuple):
    sizes: dict[str, Any]
    settings: EstimatorSettings
    subnet: Subnet
    x: Tensor
    y: Tensor


def measure(sizes: dict[str, Any], studies: dict[str, Any], device: torch.device) -> dict[str, Any]:
    model = studies["large"]["model"] | {
        "hidden": [sizes["width"]] * 4,
        "members": sizes["members"],
        "subnet_size": sizes["subnet_size"],
        "epochs": sizes["training_steps"],
        "max_steps": sizes["training_steps"],
        "curvature_weighted": False,
        "noise_per_output": False,
        "evidence_steps": EVIDENCE_STEPS,
    }
    settings = EstimatorSettings.parse(model)
    x, y = _cheetah_transitions(studies["large"], 32 * sizes["rows"])
    subnet = Subnet(INPUTS, OUTPUTS, settings, Runtime(0))
    subnet.fit(x, y, Loops())
    setup = Setup(sizes, settings, subnet, x[: sizes["rows"]], y[: sizes["rows"]])
    scaling = _scaling(sizes, model, subnet.indices.tolist())
    passes: dict[int, dict[str, float]] = {}
    measurements = [*_subnetwork(setup, passes), _last_layer(setup), *scaling]
    return {"measurements": measurements, "scores": passes}


def _cheetah_transitions(study: dict[str, Any], rows: int) -> tuple[Tensor, Tensor]:
    """Standardised random transitions, cut to the thesis's 17 state values."""
    schedule = study["schedule"] | {"steps": rows, "warmup_steps": rows}
    run = Exploration(study | {"method": "random", "schedule": schedule}, Runtime(0))
    run.run(Loops())
    states, actions, next_states = run.buffer.tensors(torch.device("cpu"))
    pair = torch.cat([states[:, :OUTPUTS], actions], 1), (next_states - states)[:, :OUTPUTS]
    x, y = ((values - values.mean(0)) / values.std(0) for values in pair)
    return x, y


def _versus(name: str, theirs: float, ours: float, target: float, note: str) -> Measurement:
    detail = f"{milliseconds(ours)} against {milliseconds(theirs)}; {note}"
    return Measurement(name, theirs / ours, "× laplace-torch", "at least", target, detail)


def _subnetwork(setup: Setup, passes: dict[int, dict[str, float]]) -> Iterator[Measurement]:
    """Time the subnetwork. `passes` receives each round's prediction cost, for the claims."""
    sizes, settings, subnet, x, y = setup
    subset, repeats = subnet.posterior.subset, sizes["repeats"]
    hyperparameters = subnet.prior_precision, subnet.noise
    library = library_posterior(
        subset, prior_precision=float(subnet.prior_precision), sigma_noise=float(subnet.noise)
    )
    ours, few = Posterior(subset), max(LIBRARY_BATCHES)

    def best_batch(call: Any) -> int:
        times = medians(1, *(lambda size=size: call(size, few) for size in LIBRARY_BATCHES))
        return LIBRARY_BATCHES[times.index(min(times))]

    def library_fit(size: int, rows: int = len(x)) -> None:
        library.fit(batches(x[:rows], y[:rows], size))

    def library_predict(size: int, rows: int = len(x)) -> Tensor:
        covariances = [library(part, pred_type="glm")[1] for part in x[:rows].split(size)]
        return torch.cat(covariances).diagonal(dim1=1, dim2=2)

    # Neither timing includes the factorisation, whose cost doesn't depend on the number of rows.
    size, slow_repeats = best_batch(library_fit), max(1, repeats // 3)
    theirs, fit = _slow_and_fast(slow_repeats, lambda: library_fit(size), lambda: ours.fit(x, y))
    yield _versus("Subnetwork fit, per row", theirs, fit, 100, f"its best batch, {size}")

    ours.factorise(*hyperparameters)
    size = best_batch(library_predict)
    ensemble = Ensemble(INPUTS, OUTPUTS, settings, Runtime(0))
    pair = lambda: ours.linearised(x), lambda: ensemble.predict(x)
    times = rounds(slow_repeats, lambda: library_predict(size), *pair * 11)
    by_round = times[:, 0], np.median(times[:, 1::2], 1), np.median(times[:, 2::2], 1)
    for index, (slow, fast, unit) in enumerate(zip(*by_round, strict=True)):
        passes[index] = {
            "ensemble_passes_library": slow / unit,
            "ensemble_passes_lapex": fast / unit,
        }
    theirs, predict, forward = np.median(by_round, 1).tolist()
    name = "Linearised subnetwork prediction"
    yield _versus(name, theirs, predict, 70, f"its best batch, {size}")
    detail = f"{milliseconds(predict)} against {milliseconds(forward)}"
    yield Measurement(name, predict / forward, "ensemble passes", "at most", 1, detail)

    def sample_and_predict() -> Tensor:
        return SampledNetworks(subset, ours.curvature.sample(sizes["members"], subnet.runtime))(x)

    def library_sample() -> Tensor:
        return library.predictive_samples(x, pred_type="nn", n_samples=sizes["members"])

    theirs, sampled = medians(2 * repeats, library_sample, sample_and_predict)
    yield _versus("Subnetwork Monte Carlo", theirs, sampled, 1.5, "both draw new samples")

    expected = library_predict(size, few)
    error = ((ours.linearised(x[:few])[1] - expected).abs() / expected).max()
    name = "Largest difference from laplace-torch's variance, float32"
    yield Measurement(name, float(error), "relative", "at most", 1e-4)


def _slow_and_fast(repeats: int, slow: Any, fast: Any) -> tuple[float, float]:
    """The median times of two functions. The fast one runs seven times in each round."""
    slow_time, *fast_times = medians(repeats, slow, *[fast] * 7)
    return slow_time, sorted(fast_times)[3]


def _last_layer(setup: Setup) -> Measurement:
    subset, x, y = Subset.last_layer(setup.subnet.network), setup.x, setup.y

    def fit_and_tune() -> None:
        posterior = Posterior(subset)
        posterior.fit(x, y)
        posterior.tune(EVIDENCE_STEPS)

    library, start = library_posterior(subset), torch.zeros(2)
    fit = seconds(lambda: library.fit(batches(x, y, len(x))))
    step, ours = _slow_and_fast(
        LIBRARY_EVIDENCE_STEPS,
        lambda: evidence.maximise(library.log_marginal_likelihood, 1, start),
        fit_and_tune,
    )
    name = f"Last-layer fit and {EVIDENCE_STEPS} evidence steps"
    note = (
        f"its time is one fit and {EVIDENCE_STEPS} × the median of {LIBRARY_EVIDENCE_STEPS} steps"
    )
    return _versus(name, fit + EVIDENCE_STEPS * step, ours, 300, note)


def _scaling(sizes: dict[str, Any], model: dict[str, Any], indices: list[int]) -> list[Measurement]:
    rows, threads = sizes["scaling_rows"], torch.get_num_threads()
    few, many, gigabytes = timing.in_fresh_process(fit_costs, model, indices, rows, threads)
    name = f"Subnetwork fit on {rows[1]:,} rows"
    detail = f"{many:.1f} s against {few:.1f} s"
    growth = (many / rows[1]) / (few / rows[0])
    return [
        Measurement(name, growth, f"× the time per row on {rows[0]:,}", "at most", 1.15, detail),
        Measurement(name, gigabytes, "GB beyond the imports and data", "at most", 1),
    ]


def fit_costs(
    model: dict[str, Any], indices: list[int], rows: list[int], threads: int, outputs: int = OUTPUTS
) -> list[float]:
    """Returns the seconds to fit on each number of rows, then the peak GB including tuning."""
    use_cpu(threads)
    runtime = Runtime(0)
    x, y = runtime.normal(max(rows), INPUTS), runtime.normal(max(rows), outputs)
    before = timing.resident_gb()
    network = Point(INPUTS, outputs, EstimatorSettings.parse(model), runtime).network
    posterior = Posterior(Subset(network, torch.tensor(indices)))
    posterior.fit(x[:1000], y[:1000])
    times = [seconds(lambda n=n: posterior.fit(x[:n], y[:n])) for n in rows]  # type: ignore[misc]
    posterior.tune(EVIDENCE_STEPS)
    return [*times, timing.peak_gb() - before]
