"""Every loop that runs as a CUDA graph, replayed by a stand-in and by a GPU if there is one."""

from functools import partial

import numpy as np
import pytest
import torch
from explorations import EXPLORERS, assert_resumes_exactly, exploration, finished, short_study
from replay import Replaying
from torch.utils._python_dispatch import TorchDispatchMode

import lapex
from lapex.pipeline.gpu import probe
from lapex.rl.evaluate import Evaluation
from lapex.rl.explore import Exploration
from lapex.studies.exploration import specs
from lapex.support import runtime, state
from lapex.support.registry import ACTION_NOISE
from lapex.support.runtime import Runtime

LEARNING = [pair for pair in EXPLORERS if pair[1] not in ACTION_NOISE]
STEPS = 2 * runtime._Graph.EAGER_CALLS
LONG_ENOUGH = {
    "model": {"epochs": STEPS, "anneal": True},
    "policy": {"real_updates": STEPS, "horizon": STEPS, "episodes": 2},
    "schedule": {"steps": 60},
}
"""So that every loop captures its graph, and replays it."""


def long_enough(problem, explorer, runtime, departures=False):
    settings = specs.exploration(short_study(departures), problem, explorer)
    changes = {key: value for key, value in LONG_ENOUGH.items() if hasattr(settings, key)}
    return Exploration(settings.changed(**changes), runtime)


@pytest.mark.parametrize("departures", [False, True])
@pytest.mark.parametrize(("problem", "explorer"), LEARNING)
def test_replay_equals_eager_mode_to_the_bit(recorded_graphs, problem, explorer, departures):
    eager, replayed = (
        finished(long_enough(problem, explorer, kind(0), departures))
        for kind in (Runtime, Replaying)
    )
    assert recorded_graphs.replays > 20
    np.testing.assert_equal(state.capture(replayed), state.capture(eager))


def test_the_evaluators_replay_equals_eager_mode(recorded_graphs):
    buffer = finished(exploration("half_cheetah", "random")).buffer
    settings = specs.evaluation(short_study(), "half_cheetah", "random")
    settings = settings.changed(evaluation={k: LONG_ENOUGH[k] for k in ("model", "policy")})
    eager, replayed = (
        finished(Evaluation(settings, buffer, kind(0))) for kind in (Runtime, Replaying)
    )
    assert recorded_graphs.replays > 20
    np.testing.assert_equal(state.capture(replayed), state.capture(eager))


@pytest.mark.parametrize("explorer", ["ensemble-renyi", "laplace_last-information_planned"])
def test_a_replayed_run_resumes_to_the_same_bits(recorded_graphs, explorer):
    def build():
        for graph in recorded_graphs.captured:  # a resumed job is a new process
            graph.operations.clear()
        return long_enough("half_cheetah", explorer, Replaying(0))

    assert_resumes_exactly(build)


@pytest.mark.parametrize(
    ("explorer", "graphs"), [("ensemble-renyi", 5), ("laplace_last-information_planned", 2)]
)
def test_every_loop_is_captured_and_no_graph_outlives_a_rebuild(
    recorded_graphs, monkeypatch, explorer, graphs
):
    run, captures, alive = long_enough("half_cheetah", explorer, Replaying(0)), [], []
    capture, rebuild = torch.cuda.graph, run.explorer.rebuild
    monkeypatch.setattr(torch.cuda, "graph", lambda *a, **k: captures.append(1) or capture(*a, **k))
    run.explorer.rebuild = lambda *a: rebuild(*a) or alive.append(len(recorded_graphs.captured))
    finished(run)
    assert alive == [0] * 4
    assert len(captures) == 4 * graphs


def test_the_stand_in_shows_a_step_that_reads_a_python_counter(recorded_graphs):
    def total_with(own):
        total, counter = torch.zeros(()), iter(range(8))
        step = own.replayed(lambda: total.add_(next(counter)))
        for _ in range(8):
            step()
        return total.item()

    assert total_with(Runtime(0)) == sum(range(8))
    assert total_with(Replaying(0)) == 0 + 1 + 2 + 5 * 3


@pytest.mark.parametrize("reading", [lambda x: x.sum().item(), lambda x: x[x > 0], torch.unique])
def test_the_stand_in_refuses_a_step_that_waits_for_the_device(recorded_graphs, reading):
    step = Replaying(0).replayed(reading)
    with pytest.raises(RuntimeError, match="while a graph is being captured"):
        for _ in range(STEPS):
            step(torch.ones(2))


def test_the_stand_in_refuses_a_graph_that_outlived_another(recorded_graphs):
    steps = [Replaying(0).replayed(torch.exp) for _ in range(2)]
    for index in [0, 1] * STEPS:
        steps[index](torch.ones(2))
    del steps[1]
    with pytest.raises(AssertionError, match="after another had been freed"):
        steps[0](torch.ones(2))


def test_the_probe_notices_a_graph_that_computes_nothing(recorded_graphs, monkeypatch):
    assert probe.error_of(lambda: probe.replay(Replaying(0))) == ""
    monkeypatch.setattr(recorded_graphs, "replay", lambda self: None)
    assert "other numbers than eager mode" in probe.error_of(lambda: probe.replay(Replaying(0)))


class NoCompiledProducts(TorchDispatchMode):
    """On CUDA, torch builds a Triton kernel for a batched product whose inner size is 1."""

    def __torch_dispatch__(self, function, types, arguments=(), options=None):
        if function.overloadpacket is torch.ops.aten.bmm:
            assert arguments[0].shape[2] > 1, "this product would need a compiler"
        return function(*arguments, **(options or {}))


@pytest.mark.parametrize(
    ("problem", "explorer"),
    LEARNING + [("mountain_car", f"{method}-entropy") for method in lapex.methods("regression")],
)
def test_no_product_needs_a_compiler(problem, explorer):
    settings = specs.exploration(short_study(), problem, explorer)
    run = Exploration(settings.changed(schedule={"steps": 22}), Runtime(0))
    with NoCompiledProducts():
        finished(run)
    with pytest.raises(AssertionError, match="compiler"), NoCompiledProducts():
        torch.ones(2, 3, 1) @ torch.ones(2, 1, 3)


needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
on_gpu = partial(Runtime, 0, torch.device("cuda", 0))


@needs_gpu
@pytest.mark.parametrize(("problem", "explorer"), LEARNING)
def test_cuda_graphs_give_the_eager_result(problem, explorer):
    eager, replayed = (
        finished(long_enough(problem, explorer, on_gpu(cuda_graphs=graphs)))
        for graphs in (False, True)
    )
    np.testing.assert_allclose(replayed.buffer.actions[:35], eager.buffer.actions[:35], atol=1e-3)


@needs_gpu
def test_a_compiled_run_on_a_gpu_can_be_checkpointed():
    run, restored = (
        long_enough("half_cheetah", "ensemble-renyi", on_gpu(compile=True, cuda_graphs=True))
        for _ in range(2)
    )
    state.restore(restored, state.capture(finished(run)), torch.device("cuda", 0))
    np.testing.assert_equal(state.capture(restored), state.capture(run))
