"""Runs every kind of chapter 4 job for a few steps, with full-size networks and batches."""

import gc
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from lapex import state
from lapex.exploration.buffer import Buffer
from lapex.exploration.calibrate import Calibration
from lapex.exploration.dynamics import Dynamics
from lapex.exploration.evaluate import Evaluation
from lapex.exploration.explore import Exploration
from lapex.exploration.task_error import TaskError
from lapex.exploration.trial import Trial
from lapex.loops import Loops
from lapex.pipeline import hardware
from lapex.pipeline.config import merge
from lapex.pipeline.gpu.probe import error_of
from lapex.records import Arrays
from lapex.registry import ACTION_NOISE
from lapex.runtime import Runtime
from lapex.settings.exploration import DynamicsSettings
from lapex.studies.exploration import slices
from lapex.studies.exploration.settings import Config

ROWS, STEPS = 1024, 8
"""The buffer's size, and the steps in each loop. A CUDA graph is captured at the fourth step."""
SHORT_POLICY = {"episodes": 2, "warmup_episodes": 1, "horizon": STEPS, "real_updates": STEPS}
COMPARED_ROWS = 16
MOST_FROM_EAGER, MOST_FROM_CPU = 0.01, 0.01
"""The relative differences allowed. A graph that fails to train is about 20 times as far off."""
MOST_WITH_TF32 = 0.05
"""TF32 keeps about three digits, and a variance among members is a difference of close values."""


class Case(NamedTuple):
    name: str
    settings: slices.Slice
    build: Callable[..., Any]
    """Builds the object that does the job's work, given a `runtime`."""


class Outcome(NamedTuple):
    name: str
    error: str
    from_eager: float
    from_cpu: float | None
    """None for model-free SAC, which has no dynamics model."""
    peak_gb: float
    with_tf32: float | None = None
    """The difference from the CPU when TF32 is on."""

    @property
    def passed(self) -> bool:
        is_close = self.from_eager <= MOST_FROM_EAGER and (self.from_cpu or 0) <= MOST_FROM_CPU
        return not self.error and is_close and (self.with_tf32 or 0) <= MOST_WITH_TF32


def cases(config: Config) -> Iterator[Case]:
    """Every HalfCheetah job, and the first explorer and the planner of the other environments."""
    for problem, environment in config.environments.items():
        explorers = [e for e in environment.explorers if e not in ACTION_NOISE]
        if not environment.calibrate:
            explorers = explorers[:1] + [e for e in explorers[1:] if e.endswith("_planned")]
        for explorer in explorers:
            settings = _exploring(config, problem, explorer)
            yield Case(f"{problem}: explore, {explorer}", settings, partial(Exploration, settings))
        if environment.tasks:
            yield from _scoring_cases(config, problem)


def _exploring(config: Config, problem: str, explorer: str) -> slices.Slice:
    """A short exploration with two rebuilds, to capture new graphs after freeing the old ones."""
    schedule = {"steps": ROWS + 2 * STEPS, "warmup_steps": ROWS, "rebuild_every": ROWS + STEPS}
    short = {"schedule": schedule, "model": {"max_steps": STEPS}}
    return merge(slices.exploration(config, problem, explorer), short)


def _scoring_cases(config: Config, problem: str) -> Iterator[Case]:
    environment = config.environments[problem]
    random = Exploration(_exploring(config, problem, "random"), Runtime(0))
    random.run(Loops())
    buffer = random.buffer
    jobs = [("evaluate", Evaluation, slices.evaluation(config, problem, "random"))]
    for method in environment.trials.methods:
        jobs.append((f"try {method}", Trial, slices.trial(config, problem, method)))
        if environment.calibrate and not environment.calibrates_on_test_set:
            settings = slices.calibration(config, problem, f"{method}-entropy")
            jobs.append((f"calibrate {method}", Calibration, settings))
    short = {"evaluation": {"policies": 1, "episodes": 1, "model": {"max_steps": STEPS}}}
    for name, work, settings in jobs:
        settings = merge(settings, short)
        yield Case(f"{problem}: {name}", settings, partial(work, settings, buffer))
    if environment.measures_task_error:
        settings = slices.task_error(config, problem, "random")
        settings = merge(settings, {"checkpoints": [ROWS], "model": {"max_steps": STEPS}})
        test_sets = dict.fromkeys(environment.tasks, buffer)
        build = partial(TaskError, settings, buffer, test_sets)
        yield Case(f"{problem}: task error", settings, build)


def check(case: Case, fast: Callable[[], Runtime], tf32: bool = False) -> Outcome:
    """Run the case eagerly and with the `fast` runtime, and repeat its prediction on the CPU.

    If real runs have `tf32` on, the prediction is also compared with that on.
    """
    device, found = fast().device, dict[str, Any](from_eager=np.nan, from_cpu=None)

    def compare() -> None:
        eager = _weights_and_actions(_finished(case, Runtime(fast().seed, device)))
        work = _finished(case, fast())
        found["from_eager"] = _difference(_weights_and_actions(work), eager)
        if model := getattr(_owner_of_model(work), "model", None):
            on_device, on_cpu = (
                _predictions(case, work, model, place) for place in (device, torch.device("cpu"))
            )
            found["from_cpu"] = _difference(on_device, on_cpu)
            if tf32:
                found["with_tf32"] = _difference(_predictions_with_tf32(case, work, model), on_cpu)

    if device.type == "cuda":
        torch.cuda.reset_peak_memory_stats(device)
    error = error_of(compare)
    peak = torch.cuda.max_memory_allocated(device) / 1e9 if device.type == "cuda" else 0.0
    return Outcome(case.name, error, peak_gb=peak, **found)


def _owner_of_model(work: Any) -> Any:
    owner = getattr(work, "explorer", work)
    return getattr(owner, "planner", owner)


def _finished(case: Case, runtime: Runtime) -> Any:
    gc.collect()  # the last case's graphs must be gone before this one's are captured
    work = case.build(runtime=runtime)
    # The policy's training is shortened only now, so that its replay memory has the full size.
    if hasattr(planner := _owner_of_model(work), "build_policy"):
        full = planner.settings
        shortened = {name: min(getattr(full, name), most) for name, most in SHORT_POLICY.items()}
        planner.settings = full.model_copy(update=shortened)
    work.run(Loops())
    if hasattr(work, "results"):
        work.results()
    return work


def _weights_and_actions(work: Any) -> Arrays:
    endings = "network.weights", "buffer.actions"
    return {name: a[-ROWS:] for name, a in state.capture(work).items() if name.endswith(endings)}


def _difference(found: Arrays, expected: Arrays) -> float:
    """The largest of the arrays' relative differences. It is NaN if any value isn't finite."""
    gaps = [
        np.linalg.norm(found[name] - values) / max(float(np.linalg.norm(values)), 1e-30)
        for name, values in expected.items()
    ]
    return float(np.max(gaps))


class _SameMasks(Runtime):
    """Draws dropout's masks on the CPU, so that they are the same on every device."""

    def uniform(self, *shape: int) -> Tensor:
        return torch.rand(shape, generator=torch.Generator().manual_seed(0)).to(self.device)


def _predictions_with_tf32(case: Case, work: Any, model: Dynamics) -> Arrays:
    hardware.use_tf32(True)
    try:
        return _predictions(case, work, model, model.runtime.device)
    finally:
        hardware.use_tf32(False)


def _predictions(case: Case, work: Any, model: Dynamics, device: torch.device) -> Arrays:
    """The predictions of a copy of the trained model on the given device."""
    job = case.settings
    method = job.get("evaluator") or ("map" if "checkpoints" in job else job["method"])
    settings = DynamicsSettings.parse(job.get("evaluation", job)["model"])
    copy = Dynamics(method, work.environment, settings, _SameMasks(0, device))
    state.restore(copy.scaled, state.capture(model.scaled), device)
    states, actions, _ = Buffer.from_arrays(work.buffer.arrays(), COMPARED_ROWS).tensors(device)
    predictive = copy.predict(states, actions)
    return {
        name: getattr(predictive, name).cpu().numpy() for name in ("mean", "aleatoric", "epistemic")
    }
