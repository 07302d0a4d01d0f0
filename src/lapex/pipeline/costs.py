"""Estimates each job's time, from its settings and the rates that the benchmark measured.

A step of a hot loop costs a fixed overhead plus its multiply-adds at a steady rate.
"""

import math
import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from lapex import records
from lapex.pipeline.runs import RunFile
from lapex.registry import ACTION_NOISE, THESIS_METHODS
from lapex.settings.estimator import EstimatorSettings

START_SECONDS, LIBRARY_SECONDS, SIMULATOR_SECONDS = 7.0, 12.0, 7e-4
"""Importing torch, importing laplace-torch, and one real step with its action."""
MEASURED = RunFile("laptop", "benchmark", "loops", "seed_0", "benchmark")
GPU_CHECK = Path("results/thesis/gpu_check.npz")
TERAFLOPS = {"T4": 3.4, "3090": 15, "4090": 15, "A100": 30, "H100": 60, "H200": 60}
"""Guesses at what a card sustains on these networks, from its peak arithmetic rate."""
SIDE_BY_SIDE = {"ensemble", "dropout_ensemble", "hyper_ensemble", "batch_ensemble", "rank1_bnn"}
SIDE_BY_SIDE |= {"multi_swa", "multi_swag"}
"""The methods that train all their members at once."""
TRAININGS = dict.fromkeys(["mean_field_vi", "variational_dropout", "subspace", "duq"], 4)
TRAININGS |= dict.fromkeys(["batch_ensemble", "rank1_bnn", "hyper_ensemble", "sgld", "sghmc"], 3)
TRAININGS["hmc"] = 6
"""About how many plain trainings a fit costs. The survey's other methods cost two."""
RUNTIME_MARGIN, RUNTIME_SLACK_MINUTES = 3, 15
"""A cluster's time limit is this many times the estimate, plus this much."""


def time_limit_minutes(seconds: float) -> int:
    return math.ceil(RUNTIME_MARGIN * seconds / 60) + RUNTIME_SLACK_MINUTES


@dataclass(frozen=True)
class Rates:
    flops: float
    """Per second."""
    training_overhead: float
    imagining_overhead: float
    sac_overhead: float
    """Seconds per step."""
    source: str

    @classmethod
    def for_cpu(cls, checkout: Path) -> "Rates":
        """The rates of one core, from the user's benchmark or else from the committed one."""
        candidates = [Path(MEASURED.path(scale)) for scale in ("laptop", "thesis")]
        for path in [*candidates, checkout / MEASURED.path("reference")]:
            if path.is_file():
                header = records.read(path).header
                source = f"the rates that `benchmark` measured on {header['hardware']['cpu']}"
                return cls(**header["rates"], source=source)
        return cls(5e10, 5e-4, 1e-3, 1e-3, "guessed rates (the `benchmark` target measures them)")

    @classmethod
    def for_gpu(cls, card: str | None = None) -> "Rates":
        """The rates that `check_gpu` measured on this card, or else a guess."""
        if GPU_CHECK.is_file() and card in (None, (check := _gpu_check())["card"]):
            source = f"the rates that `check_gpu` measured on {check['card']}"
            if check["best_jobs"] > 1:
                source += (
                    f", where --resources gpu={check['best_jobs']} is {check['speed_up']:.1f} "
                    "times as fast"
                )
            return cls(**check["rates"], source=source)
        model = next((name for name in TERAFLOPS if re.search(rf"\b{name}\b", card or "")), "3090")
        source = (
            f"a GPU as fast as the {model}, at a guessed {TERAFLOPS[model]:g} TFLOP/s (the "
            "`check_gpu` target measures yours)"
        )
        return cls(1e12 * TERAFLOPS[model], 4e-4, 4e-4, 4e-4, source)


def _gpu_check() -> dict[str, Any]:
    return records.read(GPU_CHECK, "gpu_check").header


def weights(*sizes: int) -> int:
    return sum(inputs * outputs for inputs, outputs in pairwise(sizes))


def training_flops(model: dict[str, Any], inputs: int, outputs: int, networks: int) -> float:
    """Counts one step's matrix products. The first layer passes no gradient down."""
    sizes = (inputs, *model["hidden"], 2 * outputs)
    return networks * model["batch_size"] * (6 * weights(*sizes) - 2 * weights(*sizes[:2]))


def sac_flops(policy: dict[str, Any], states: int, actions: int) -> float:
    actor = weights(states, *policy["hidden"], 2 * actions)
    critic = weights(states + actions, *policy["hidden"], 1)
    return 2 * policy["batch_size"] * (4 * actor + 12 * critic)


def prediction_flops(model: dict[str, Any], method: str, inputs: int, outputs: int) -> float:
    """Counts the operations that predict one row."""
    forward = 2 * weights(inputs, *model["hidden"], 2 * outputs)
    if method == "laplace_subnet":
        return forward + outputs * (forward + model["subnet_size"] ** 2)
    return forward * (
        2 if method.startswith("laplace_last") else model.get("samples", model.get("members", 1))
    )


def fit_seconds(
    model: dict[str, Any], method: str, rows: int, inputs: int, outputs: int, rates: Rates
) -> float:
    settings = EstimatorSettings.parse(model)
    networks = settings.members if method in SIDE_BY_SIDE else model.get("chains", 1)
    networks += 2 * (settings.validation_folds or 0)
    flops = training_flops(
        model | {"batch_size": settings.batch_for(rows)}, inputs, outputs, networks
    )
    seconds = settings.steps_for(rows) * (rates.training_overhead + flops / rates.flops)
    seconds *= TRAININGS.get(method, 1 if method in THESIS_METHODS else 2)
    if method == "hmc":
        gradients = 2 * settings.iterations_for(rows) * settings.leapfrog_steps
        flops = training_flops(model | {"batch_size": rows}, inputs, outputs, settings.chains)
        seconds += gradients * (3 * rates.training_overhead + flops / rates.flops)
    if "subnet_size" in model:
        seconds += rows * prediction_flops(model, "laplace_subnet", inputs, outputs) / rates.flops
    return seconds


def policy_seconds(
    sizes: tuple[int, int], method: str, model: dict[str, Any], policy: dict[str, Any], rates: Rates
) -> float:
    states, actions = sizes
    steps = policy["episodes"] * policy["horizon"]
    updates = policy["real_updates"] + steps * policy["updates_per_step"]
    flops = policy["actors"] * prediction_flops(model, method, states + actions, states)
    imagining = steps * (rates.imagining_overhead + flops / rates.flops)
    return imagining + updates * _update_seconds(sizes, policy, rates)


def _update_seconds(sizes: tuple[int, int], policy: dict[str, Any], rates: Rates) -> float:
    return rates.sac_overhead + sac_flops(policy, *sizes) / rates.flops


def regression_seconds(
    settings: dict[str, Any], seeds: int, shape: tuple[int, int, int], rates: Rates
) -> float:
    """`shape` is the number of rows, inputs and targets."""
    model = settings["estimator"]
    seconds = START_SECONDS + seeds * fit_seconds(model, settings["method"], *shape, rates)
    return seconds + (LIBRARY_SECONDS + 2 * seeds) * (model.get("backend") == "laplace_torch")


def exploration_seconds(settings: dict[str, Any], sizes: tuple[int, int], rates: Rates) -> float:
    """`sizes` are the lengths of a state and of an action."""
    method, schedule = settings["method"], settings["schedule"]
    states, actions = sizes
    seconds = START_SECONDS + schedule["steps"] * SIMULATOR_SECONDS
    if method in ACTION_NOISE:
        return seconds
    if method == "sac":
        return seconds + schedule["steps"] * _update_seconds(sizes, settings["policy"], rates)
    periods = schedule["rebuild_every"], settings["simulator"]["episode_steps"]
    share = 1 / periods[0] + 1 / periods[1] - 1 / math.lcm(*periods)
    if not schedule.get("rebuild_on_reset", True):
        share = 1 / periods[0]
    rebuilds = 1 + share * (schedule["steps"] - schedule["warmup_steps"])
    model, rows = settings["model"], (schedule["steps"] + schedule["warmup_steps"]) // 2
    fit = fit_seconds(model, method, rows, states + actions, states, rates)
    if "planner" in settings:
        search = _search_seconds(sizes, method, model, settings["planner"], rates)
        return seconds + rebuilds * fit + (schedule["steps"] - schedule["warmup_steps"]) * search
    policy = policy_seconds(sizes, method, model, settings["policy"], rates)
    return seconds + rebuilds * (fit + policy)


def _search_seconds(
    sizes: tuple[int, int], method: str, model: dict[str, Any], search: dict[str, Any], rates: Rates
) -> float:
    """The time to choose one action. A planned step has a fifth of an imagined step's overhead."""
    flops = search["samples"] * prediction_flops(model, method, sum(sizes), sizes[0])
    step = rates.imagining_overhead / 5 + flops / rates.flops
    return search["iterations"] * search["horizon"] * step
