"""Times our Laplace against laplace-torch's fastest, on a large MLP and on a small one."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from lapex.estimators.ensemble import Ensemble
from lapex.estimators.laplace import evidence
from lapex.estimators.laplace.estimator import Subnet
from lapex.estimators.laplace.library import batches, library_posterior, mean_module
from lapex.estimators.laplace.modules.backend import FastGGN
from lapex.estimators.laplace.posterior import Posterior
from lapex.estimators.laplace.sampled import SampledNetworks
from lapex.estimators.laplace.subset import Subset
from lapex.estimators.point import Point
from lapex.estimators.settings import EstimatorSettings
from lapex.pipeline.hardware import use_cpu
from lapex.rl.explore import Exploration
from lapex.rl.specs import ExplorationSpec, PolicySpec
from lapex.studies.benchmark import library, timing
from lapex.studies.benchmark.library import speed_up
from lapex.studies.benchmark.specs import BenchmarkSpec, Explorations
from lapex.studies.benchmark.timing import (
    Measured,
    Measurement,
    medians,
    milliseconds,
    rounds,
    seconds,
)
from lapex.support.loops import Loops
from lapex.support.runtime import Runtime
from lapex.support.specs import Stored

INPUTS, OUTPUTS = 23, 17
EVIDENCE_STEPS = 50
LARGE, SMALL = "HalfCheetah's size", "The default size"


class Setup(NamedTuple):
    sizes: BenchmarkSpec
    settings: EstimatorSettings
    subnet: Subnet
    x: Tensor
    y: Tensor

    def problem(self) -> library.Problem:
        module = mean_module(self.subnet.network)
        return library.Problem(module, "regression", self.subnet.indices.cpu(), self.x, self.y)

    def library_posteriors(self, backends: Iterable[type]) -> list[Any]:
        prior, noise = float(self.subnet.prior_precision), float(self.subnet.noise)
        return library.fitted(self.problem(), backends, prior_precision=prior, sigma_noise=noise)[0]


def measure(sizes: BenchmarkSpec, explorations: Explorations, device: torch.device) -> Measured:
    model = _model_settings(sizes, explorations.large)
    large = at_cheetah_size(sizes, explorations.large, device)
    x, y = _cheetah_transitions(explorations.large, 32 * sizes.rows)
    small = _trained(sizes, model.changed(hidden=EstimatorSettings().hidden), x, y[:, :1])
    passes: dict[int, dict[str, float]] = {}
    measurements = [
        *linearised(large, LARGE),
        _last_layer(large, LARGE),
        *against_ensemble(large, passes),
        *linearised(small, SMALL),
        _last_layer(small, SMALL),
        *_scaling(sizes, model, large.subnet.indices.tolist()),
    ]
    return Measured(measurements, scores=passes)


def _model_settings(sizes: BenchmarkSpec, exploration: PolicySpec) -> EstimatorSettings:
    return exploration.model.changed(
        hidden=[sizes.width] * 4,
        members=sizes.members,
        subnet_size=sizes.subnet_size,
        epochs=sizes.training_steps,
        max_steps=sizes.training_steps,
        curvature_weighted=False,
        noise_per_output=False,
        evidence_steps=EVIDENCE_STEPS,
    )


def at_cheetah_size(sizes: BenchmarkSpec, exploration: PolicySpec, device: torch.device) -> Setup:
    """A subnetwork of the size that the thesis states, trained on HalfCheetah's transitions."""
    x, y = _cheetah_transitions(exploration, 32 * sizes.rows)
    return _trained(sizes, _model_settings(sizes, exploration), x.to(device), y.to(device))


def _trained(sizes: BenchmarkSpec, settings: EstimatorSettings, x: Tensor, y: Tensor) -> Setup:
    subnet = Subnet(INPUTS, y.shape[1], settings, Runtime(0, x.device))
    subnet.fit(x, y, Loops())
    return Setup(sizes, settings, subnet, x[: sizes.rows], y[: sizes.rows])


def _cheetah_transitions(exploration: PolicySpec, rows: int) -> tuple[Tensor, Tensor]:
    """Standardised random transitions, cut to the thesis's 17 state values."""
    schedule = exploration.schedule.changed(steps=rows, warmup_steps=rows)
    random = ExplorationSpec(
        problem=exploration.problem,
        method="random",
        simulator=exploration.simulator,
        schedule=schedule,
    )
    run = Exploration(random, Runtime(0))
    run.run(Loops())
    states, actions, next_states = run.buffer.tensors(torch.device("cpu"))
    pair = torch.cat([states[:, :OUTPUTS], actions], 1), (next_states - states)[:, :OUTPUTS]
    x, y = ((values - values.mean(0)) / values.std(0) for values in pair)
    return x, y


def linearised(setup: Setup, name: str) -> Iterator[Measurement]:
    """Time the subnetwork in lapex's own MLP and through `FastGGN`."""
    problem, subset, x, y = setup.problem(), setup.subnet.posterior.subset, setup.x, setup.y
    theirs, fast = (setup.library_posteriors(kinds) for kinds in (library.BACKENDS, [FastGGN]))
    own, repeats = Posterior(subset), max(1, setup.sizes.repeats // 3)
    # No timing includes the factorisation, whose cost doesn't depend on the number of rows.
    steps = {
        "fit": (problem.fit, lambda: own.fit(x, y)),
        "prediction": (problem.predict, lambda: setup.subnet.posterior.linearised(x)),
    }
    for title, (step, in_own_mlp) in steps.items():
        slow, backend = (library.fastest(step, kind, len(x)) for kind in (theirs, fast))
        times = rounds(repeats, slow, *(in_own_mlp, backend) * 5)
        for start, way in enumerate(("own MLP", "FastGGN"), 1):
            pair = np.median(times[:, 0]), np.median(times[:, start::2])
            yield speed_up(f"{name}, subnetwork {title}, {way}", *pair, slow)


def against_ensemble(setup: Setup, passes: dict[int, dict[str, float]]) -> Iterator[Measurement]:
    """`passes` receives each round's prediction cost, for the claims."""
    sizes, settings, subnet, x, y = setup
    problem, repeats = setup.problem(), sizes.repeats
    posteriors = setup.library_posteriors(library.BACKENDS)
    slow = library.fastest(problem.predict, posteriors, len(x))
    problem.fit(slow.posterior, slow.batch)
    ours = Posterior(subnet.posterior.subset)
    ours.fit(x, y)
    ours.factorise(subnet.prior_precision, subnet.noise)

    ensemble = Ensemble(INPUTS, OUTPUTS, settings, Runtime(0, x.device))
    pair = lambda: ours.linearised(x), lambda: ensemble.predict(x)
    times = rounds(max(1, repeats // 3), slow, *pair * 11)
    by_round = times[:, 0], np.median(times[:, 1::2], 1), np.median(times[:, 2::2], 1)
    for index, (theirs, fast, unit) in enumerate(zip(*by_round, strict=True)):
        passes[index] = {
            "ensemble_passes_library": theirs / unit,
            "ensemble_passes_lapex": fast / unit,
        }
    _, predict, forward = np.median(by_round, 1).tolist()
    name = f"{LARGE}, subnetwork prediction, own MLP"
    detail = f"{milliseconds(predict)} against {milliseconds(forward)}"
    yield Measurement(name, predict / forward, "ensemble passes", detail)

    def sample_and_predict() -> Tensor:
        deviations = ours.curvature.sample(sizes.members, subnet.runtime)
        return SampledNetworks(ours.subset, deviations)(x)

    def library_sample() -> Tensor:
        return posteriors[0].predictive_samples(x, pred_type="nn", n_samples=sizes.members)

    theirs, sampled = medians(2 * repeats, library_sample, sample_and_predict)
    yield speed_up(f"{LARGE}, subnetwork Monte Carlo", theirs, sampled, "new samples")

    expected = library.variances(slow)
    error = ((ours.linearised(x)[1] - expected).abs() / expected).max()
    name = "Largest difference from laplace-torch's variance, float32"
    yield Measurement(name, float(error), "relative")


def _last_layer(setup: Setup, name: str) -> Measurement:
    """The library's fastest form is Kronecker's, which only omits the biases' covariances."""
    subset, x, y = Subset.last_layer(setup.subnet.network), setup.x, setup.y

    def ours() -> None:
        posterior = Posterior(subset)
        posterior.fit(x, y)
        posterior.tune(EVIDENCE_STEPS)

    def theirs(backend: type) -> None:
        posterior = library_posterior(subset, "kronecker", backend=backend)
        posterior.fit(batches(x, y, len(x)))
        evidence.maximise(posterior.log_marginal_likelihood, EVIDENCE_STEPS, torch.zeros(2))

    ways = [partial(theirs, backend) for backend in library.BACKENDS]
    fast, *slow = medians(setup.sizes.repeats, ours, *ways)
    note = f"Kronecker factors from {library.BACKENDS[np.argmin(slow)].__name__}"
    return speed_up(
        f"{name}, last layer with {EVIDENCE_STEPS} evidence steps", min(slow), fast, note
    )


def _scaling(
    sizes: BenchmarkSpec, model: EstimatorSettings, indices: list[int]
) -> list[Measurement]:
    rows, threads = sizes.scaling_rows, torch.get_num_threads()
    few, many, gigabytes = timing.in_fresh_process(
        fit_costs, model.model_dump(), indices, rows, threads
    )
    name = f"Subnetwork fit on {rows[1]:,} rows"
    detail = f"{many:.1f} s against {few:.1f} s"
    growth = (many / rows[1]) / (few / rows[0])
    return [
        Measurement(name, growth, f"× the time per row on {rows[0]:,}", detail),
        Measurement(name, gigabytes, "GB beyond the imports and data"),
    ]


def fit_costs(
    model: Stored, indices: list[int], rows: list[int], threads: int, outputs: int = OUTPUTS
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
