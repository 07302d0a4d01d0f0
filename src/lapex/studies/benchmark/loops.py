"""Measures exploration's three inner loops, its memory, and the rates for the cost estimate."""

from collections.abc import Callable, Iterator
from typing import Any

import gymnasium
import numpy as np
import torch

from lapex.estimators.cost import prediction_flops, training_flops
from lapex.pipeline.hardware import use_cpu
from lapex.rl.cost import sac_flops
from lapex.rl.explore import Exploration
from lapex.rl.explorers.active import Active
from lapex.rl.settings import PolicySettings
from lapex.rl.specs import PolicySpec
from lapex.studies.benchmark import timing
from lapex.studies.benchmark.specs import BenchmarkSpec, Explorations
from lapex.studies.benchmark.timing import Measured, Measurement, medians, milliseconds, repeated
from lapex.support.loops import Loops
from lapex.support.runtime import Runtime
from lapex.support.specs import Stored

BRIEF_MODEL = {"max_steps": 2}
BRIEF_POLICY = {"episodes": 2, "warmup_episodes": 1, "horizon": 3, "real_updates": 2}
"""These two shorten a rebuild without changing the size of any of its steps."""


class HotLoops:
    """Provides one step of each inner loop, from an explorer that has rebuilt its policy."""

    def __init__(self, spec: PolicySpec, runtime: Runtime, rows: int = 1024) -> None:
        self.run = Exploration(
            spec.changed(schedule={"steps": rows, "warmup_steps": rows}), runtime
        )
        self.run.run(Loops())
        assert isinstance(self.run.explorer, Active)
        self.explorer, self.planner = self.run.explorer, self.run.explorer.planner
        states, actions = self.run.environment.state_size, self.run.environment.action_size
        model, inputs = spec.model, states + actions
        self.flops = {
            "training": model.members
            * training_flops(model, inputs, states, model.batch_size or 0),
            "imagining": spec.policy.actors * prediction_flops(model, "ensemble", inputs, states),
            "sac": sac_flops(spec.policy, states, actions),
        }

    def rebuild(self) -> None:
        self.explorer.rebuild(self.run.buffer, Loops())
        self.explorer.act(self.run.environment.state)  # waits for the device

    def steps(self) -> dict[str, Callable[[], Any]]:
        self.rebuild()
        planner, trainer = self.planner, self.planner.model.trainer
        real = self.run.buffer.tensors(planner.runtime.device)
        x = planner.model.scaled.inputs(torch.cat(real[:2], 1))
        y, rows = planner.model.change(real[0], real[2]), trainer.order[:, 0]
        weights = torch.full((rows.shape[1], 1), 1 / rows.shape[1])
        mdp = planner.start_from_real_transitions(real, self.explorer.utility, Loops())
        imagine = planner.imagined_step(mdp, planner.agent.sample_actions)

        def imagine_from_the_buffer() -> None:
            planner.states[:] = real[0][: len(planner.states)]
            imagine()

        return {
            "training": lambda: trainer.step(x[rows], y[rows], weights, 1 / len(x)),
            "imagining": imagine_from_the_buffer,
            "sac": lambda: planner.agent.update(planner.agent.pick_rows()),
        }


def _brief(spec: PolicySpec) -> PolicySpec:
    return spec.changed(model=BRIEF_MODEL, policy=BRIEF_POLICY)


def measure(sizes: BenchmarkSpec, explorations: Explorations, device: torch.device) -> Measured:
    repeats, threads = sizes.repeats, torch.get_num_threads()
    is_full_size = sizes.policy_scale == "thesis"
    large = HotLoops(_brief(explorations.large), Runtime(0, compile=is_full_size))
    small = HotLoops(_brief(explorations.small), Runtime(0))
    large_steps, small_steps = large.steps(), small.steps()

    torch.set_num_threads(1)  # as a job has, unless compute.threads says otherwise
    measurements = [
        *_efficiency(large, large_steps, 4 * sizes.width, repeats),
        _against_stable_baselines(explorations.small.policy, small, small_steps["sac"], repeats),
    ]
    rates = _rates(large, large_steps, small, small_steps, repeats)
    torch.set_num_threads(threads)
    if threads > 1:
        large = HotLoops(_brief(explorations.large), Runtime(0, compile=is_full_size))
        measurements += _efficiency(large, large.steps(), 4 * sizes.width, repeats)
    measurements += _memory(explorations.large, threads)
    return Measured(measurements, rates=rates)


def _efficiency(
    loops: HotLoops, steps: dict[str, Callable[[], Any]], side: int, repeats: int
) -> Iterator[Measurement]:
    left, right, out = torch.randn(3, side, side)
    count = torch.get_num_threads()
    threads = "1 thread" if count == 1 else f"{count} threads"
    for key, name in (("training", "Training step"), ("imagining", "Imagined step")):
        product, step = medians(2 * repeats, lambda: torch.mm(left, right, out=out), steps[key])
        peak, rate = 2 * side**3 / product, loops.flops[key] / step
        detail = f"{milliseconds(step)}: {rate / 1e9:.0f} of {peak / 1e9:.0f} GFLOP/s"
        unit = "% of the matrix-product rate"
        yield Measurement(f"{name}, {threads}", 100 * rate / peak, unit, detail)


def _against_stable_baselines(
    policy: PolicySettings, loops: HotLoops, update: Callable[[], Any], repeats: int
) -> Measurement:
    from stable_baselines3 import SAC
    from stable_baselines3.common.logger import Logger

    agent, updates = loops.planner.agent, 50
    spaces: gymnasium.Env[Any, Any] = gymnasium.Env()
    spaces.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (agent.states,))
    spaces.action_space = gymnasium.spaces.Box(-1, 1, (agent.actions,))
    theirs: Any = SAC(
        "MlpPolicy",
        spaces,
        buffer_size=agent.stored,
        ent_coef=policy.entropy_weight,
        policy_kwargs={"net_arch": list(policy.hidden)},
        device="cpu",
    )
    theirs.set_logger(Logger(None, []))
    for state, action, next_state in zip(*loops.run.buffer.arrays().values(), strict=True):
        theirs.replay_buffer.add(state, next_state, action, action[:1], [False], [{}])
    slow, fast = medians(
        2 * repeats, lambda: theirs.train(updates, policy.batch_size), repeated(updates, update)
    )
    detail = f"{milliseconds(fast / updates)} against {milliseconds(slow / updates)}"
    name = "SAC update at the laptop sizes, 1 thread"
    return Measurement(name, slow / fast, "× Stable-Baselines3", detail)


def _rates(
    large: HotLoops,
    large_steps: dict[str, Callable[[], Any]],
    small: HotLoops,
    small_steps: dict[str, Callable[[], Any]],
    repeats: int,
) -> dict[str, float]:
    """Measure FLOP/s on the large training step, and each loop's overhead on the small steps."""
    flops = large.flops["training"] / medians(repeats, large_steps["training"])[0]
    times = medians(repeats, *(repeated(20, step) for step in small_steps.values()))
    return {"flops": flops} | {
        f"{key}_overhead": max(0.0, time / 20 - small.flops[key] / flops)
        for key, time in zip(small_steps, times, strict=True)
    }


def _memory(spec: PolicySpec, threads: int) -> list[Measurement]:
    peak, held = timing.in_fresh_process(memory_of_rebuilds, spec.stored(), threads)
    detail = f"{len(held)} shortened rebuilds on a full buffer, with the agent's whole memory"
    after = "GB after each: " + ", ".join(f"{value:.2f}" for value in held)
    return [
        Measurement("Memory of an exploration run", peak, "GB at its peak", detail),
        Measurement("Growth from the second rebuild on", held[-1] - held[1], "GB", after),
    ]


def memory_of_rebuilds(stored: Stored, threads: int) -> tuple[float, list[float]]:
    use_cpu(threads)
    spec = PolicySpec.from_stored(stored).changed(model=BRIEF_MODEL)
    loops = HotLoops(spec, Runtime(0), spec.schedule.steps)
    loops.planner.agent.memory.normal_()  # as if every imagined step had been stored
    loops.planner.settings = loops.planner.settings.changed(**BRIEF_POLICY)
    held = []
    for _ in range(4):
        loops.rebuild()
        held.append(timing.resident_gb())
    return timing.peak_gb(), held
