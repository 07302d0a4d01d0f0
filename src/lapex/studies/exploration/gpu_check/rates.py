"""Measures the rates behind the cost estimate on a device, with several jobs sharing it."""

import multiprocessing
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np
import torch

from lapex.exploration.explore import Exploration
from lapex.exploration.explorers.active import Active
from lapex.loops import Loops
from lapex.pipeline import costs
from lapex.pipeline.config import merge
from lapex.pipeline.hardware import use_cpu, use_tf32
from lapex.registry import ENVIRONMENTS
from lapex.runtime import Runtime, Step
from lapex.settings.compute import Compute
from lapex.studies.exploration import slices
from lapex.studies.exploration.gpu_check.cases import ROWS, SHORT_POLICY, STEPS
from lapex.studies.exploration.settings import Config

WAIT_SECONDS = 300
"""The longest that one process waits for the others, which may be compiling."""


def shared_rates(
    config: Config, compute: Compute, device: torch.device, jobs: int, seconds: float
) -> dict[str, float]:
    """The rates of each of `jobs` processes that run at once. Each loop is timed for `seconds`."""
    if jobs == 1:  # a card in exclusive mode would refuse a second process
        return _rates_of_one_job(config, compute, device, seconds, threading.Barrier(1))
    if device.type == "cuda":
        torch.cuda.empty_cache()
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(jobs, context) as pool:
        arguments = config, compute, device, seconds, manager.Barrier(jobs)
        futures = [pool.submit(_rates_of_one_job, *arguments) for _ in range(jobs)]
        found = [future.result() for future in futures]
    return {name: float(np.mean([rates[name] for rates in found])) for name in found[0]}


def _rates_of_one_job(
    config: Config, compute: Compute, device: torch.device, seconds: float, barrier: Any
) -> dict[str, float]:
    """Measure FLOP/s on the ensemble's training step, and then each loop's overhead per step."""
    use_cpu(compute.threads)
    use_tf32(compute.tf32 and device.type == "cuda")
    runtime = Runtime(0, device, compute.compile, compute.cuda_graphs)

    def timed(step: Step) -> float:
        return _seconds_per_step(step, device, seconds, lambda: barrier.wait(WAIT_SECONDS))

    single, _ = _rebuilt(config, "laplace_last_mc-entropy", runtime)
    ensemble, settings = _rebuilt(config, "ensemble-renyi", runtime)
    model, policy = settings["model"], settings["policy"]
    states, actions = ENVIRONMENTS["half_cheetah"].sizes
    flops = {
        "training": costs.training_flops(model, states + actions, states, 1),
        "imagining": policy["actors"]
        * costs.prediction_flops(model, "ensemble", states + actions, states),
        "sac": costs.sac_flops(policy, states, actions),
    }
    rate = model["members"] * flops["training"] / timed(_training_step(ensemble))
    times = {
        "training": timed(_training_step(single)),
        "imagining": timed(_imagined_step(ensemble)),
        "sac": timed(_sac_step(ensemble)),
    }
    overheads = {f"{name}_overhead": max(0.0, times[name] - flops[name] / rate) for name in flops}
    return {"flops": rate} | overheads


def _rebuilt(config: Config, explorer: str, runtime: Runtime) -> tuple[Any, slices.Slice]:
    """A short exploration of HalfCheetah, just after its first rebuild, and its settings."""
    schedule = {"steps": ROWS + 1, "warmup_steps": ROWS}
    short = {"schedule": schedule, "model": {"max_steps": STEPS}, "policy": SHORT_POLICY}
    settings = merge(slices.exploration(config, "half_cheetah", explorer), short)
    run = Exploration(settings, runtime)
    assert isinstance(run.explorer, Active)
    run.run(Loops())
    return run, settings


def _training_step(run: Any) -> Step:
    model = run.explorer.planner.model
    states, actions, next_states = run.buffer.tensors(model.runtime.device)
    x, y = model.scaled.inputs(torch.cat([states, actions], 1)), model.change(states, next_states)
    batch = model.trainer.order[:, 0]
    weights = x.new_full((batch.shape[1], 1), 1 / batch.shape[1])
    step = model.runtime.replayed(lambda rows: model.trainer.step(x[rows], y[rows], weights, 0.0))
    return lambda: step(batch)


def _imagined_step(run: Any) -> Step:
    planner = run.explorer.planner
    real = run.buffer.tensors(planner.runtime.device)
    mdp = planner.start_from_real_transitions(real, run.explorer.utility, Loops())
    return planner.imagined_step(mdp, planner.agent.sample_actions)


def _sac_step(run: Any) -> Step:
    agent = run.explorer.planner.agent
    update = agent.runtime.replayed(agent.update)
    return lambda: update(agent.pick_rows())


def _seconds_per_step(
    step: Step, device: torch.device, seconds: float, wait_for_others: Callable[[], object]
) -> float:
    def some_steps() -> None:
        for _ in range(STEPS):
            step()
        if device.type == "cuda":
            torch.cuda.synchronize(device)

    some_steps()  # these capture the graph
    wait_for_others()
    started, rounds = time.perf_counter(), 0
    while not rounds or time.perf_counter() - started < seconds:
        some_steps()
        rounds += 1
    return (time.perf_counter() - started) / (rounds * STEPS)
