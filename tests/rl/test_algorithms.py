"""Algorithms 1 to 3: their schedule, their guards, and that they can stop anywhere."""

import numpy as np
import pytest
import torch
from explorations import CPU, EXPLORERS, assert_resumes_exactly, exploration, finished, short_study
from helpers import study
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import lapex
from lapex.estimators.predictive import Predictive
from lapex.rl.buffer import Buffer
from lapex.rl.calibrate import Calibration
from lapex.rl.evaluate import Evaluation
from lapex.rl.explore import Exploration
from lapex.rl.imagination import ImaginedMDP
from lapex.rl.trial import Trial
from lapex.studies.exploration import specs
from lapex.support import state
from lapex.support.registry import THESIS_METHODS
from lapex.support.runtime import Runtime


@pytest.mark.parametrize(("problem", "explorer"), EXPLORERS)
def test_exploration_resumes_bit_for_bit(problem, explorer):
    assert_resumes_exactly(lambda: exploration(problem, explorer))


def test_exploration_with_warm_starts_resumes_bit_for_bit():
    assert_resumes_exactly(lambda: exploration("half_cheetah", "laplace_subnet-entropy", True))


def test_an_annealed_training_resumes_bit_for_bit():
    settings = specs.exploration(short_study(), "mountain_car", "ensemble-renyi")
    settings = settings.changed(model={"anneal": True})
    assert_resumes_exactly(lambda: Exploration(settings, Runtime(0)))


@pytest.mark.parametrize(
    ("work", "pick_spec"), [(Evaluation, specs.evaluation), (Calibration, specs.calibration)]
)
def test_evaluation_resumes_bit_for_bit(work, pick_spec):
    buffer = finished(exploration("half_cheetah", "random")).buffer
    settings = pick_spec(
        short_study(calibration={"transitions": "own_policy"}),
        "half_cheetah",
        "laplace_last_mc-entropy",
    )
    assert_resumes_exactly(lambda: work(settings, buffer, Runtime(1)))


def test_policies_side_by_side_play_their_own_episodes_and_resume_bit_for_bit():
    buffer = finished(exploration("half_cheetah", "random")).buffer
    settings = specs.evaluation(short_study(), "half_cheetah", "random")
    settings = settings.changed(evaluation={"share_model": True, "side_by_side": True})
    assert_resumes_exactly(lambda: Evaluation(settings, buffer, Runtime(1)))
    work, acting = Evaluation(settings, buffer, Runtime(1)), []
    work.planner.agent.act = lambda state, policy: acting.append(policy) or np.zeros(6)
    assert len(finished(work).results()[1]["running"]) == 4
    assert acting == 2 * (60 * [0] + 60 * [1])


@pytest.mark.parametrize(
    "method", [m for m in lapex.methods("regression") if m not in THESIS_METHODS]
)
def test_the_surveys_methods_are_dynamics_models_that_resume_bit_for_bit(method):
    assert_resumes_exactly(lambda: exploration("mountain_car", f"{method}-entropy", True))


def test_a_trial_scores_its_model_on_transitions_that_it_never_saw():
    buffer = finished(exploration("half_cheetah", "random")).buffer
    settings = specs.trial(short_study(), "half_cheetah", "laplace_last")
    trial = finished(Trial(settings, buffer, Runtime(1)))
    model, scores = trial.planner.model, trial.results()[0]
    np.testing.assert_array_equal(trial.held_out.states, buffer.states[1::10])
    assert model.scaled.estimator.rows == 63
    states, actions, after = trial.held_out.tensors(CPU)
    p = model.predict(states, actions)
    normal = torch.distributions.Normal(p.mean, (p.aleatoric + p.epistemic).sqrt())
    assert scores["nll"] == pytest.approx(
        -normal.log_prob(model.change(states, after)).mean().item(), 1e-5
    )
    assert scores["memory_mb"] > 4e-6 * model.scaled.estimator.network.weights.numel()
    assert scores["running"] == pytest.approx(np.mean(trial.notes["running"]))


@pytest.mark.parametrize("departures", [False, True])
def test_an_agent_repeats_its_action_unless_it_acts_with_noise(departures):
    run = exploration("half_cheetah", "ensemble-renyi", departures)
    first, second = (run.explorer.act(run.environment.state) for _ in range(2))
    assert (first != second).all() == departures


def test_rebuilds_at_episode_ends_can_be_turned_off():
    settings, sizes = specs.exploration(short_study(), "half_cheetah", "random"), []
    settings = settings.changed(schedule={"rebuild_on_reset": False})
    run = Exploration(settings, Runtime(0))
    run.explorer.rebuild = lambda buffer, loops: sizes.append(buffer.size)
    finished(run)
    assert sizes == [20, 25, 50]


def test_policies_are_rebuilt_after_warmup_on_schedule_and_at_episode_ends():
    run, sizes = exploration("half_cheetah", "random"), []
    run.explorer.rebuild = lambda buffer, loops: sizes.append(buffer.size)
    finished(run)
    assert sizes == [20, 25, 30, 50, 60]
    continues = (run.buffer.next_states[:-1] == run.buffer.states[1:]).all(1)
    assert np.flatnonzero(~continues).tolist() == [29, 59]


def test_compiled_code_sees_one_shape_however_the_buffer_grows(monkeypatch):
    """torch.compile gives up after eight shapes, and a run has hundreds of rebuilds."""
    shapes = set()

    def watched(function):
        return lambda *tensors: shapes.add(tensors[0].shape) or function(*tensors)

    monkeypatch.setattr("lapex.support.runtime._compiled", watched)
    finished(exploration("half_cheetah", "ensemble-renyi", runtime=Runtime(0, compile=True)))
    assert len(shapes) == 1


def test_methods_share_their_warmup_and_snapshots_change_nothing():
    dropout, random = (
        finished(exploration("mountain_car", e)) for e in ("dropout-renyi", "random")
    )
    same = (dropout.buffer.actions == random.buffer.actions)[:, 0]
    assert same[:20].all() and not same[20:].any()
    silent = exploration("mountain_car", "dropout-renyi")
    silent.explorer.snapshot = dict
    assert (finished(silent).buffer.actions == dropout.buffer.actions).all()


@pytest.mark.parametrize(("departures", "real_rows"), [(False, 0), (True, 60)])
def test_a_reactive_explorer_never_imagines_and_max_learns_only_from_imagining(
    departures, real_rows
):
    active, reactive = (
        finished(exploration("half_cheetah", f"ensemble-{name}", departures)).explorer.planner.agent
        for name in ("renyi", "renyi_reactive")
    )
    assert (reactive.stored, active.stored) == (60, real_rows + 3 * 5 * 8)
    rebuilds = 5 if departures else 1  # a warm start keeps the optimiser
    assert reactive.actor.optimiser.steps == active.actor.optimiser.steps == rebuilds * (3 + 3 * 5)


@pytest.mark.parametrize("poison", [torch.nan, torch.inf, 1e30])
@pytest.mark.parametrize("departures", [False, True])
def test_bad_imagined_values_never_reach_the_policy(poison, departures):
    run = exploration("half_cheetah", "ensemble-variance", departures)
    planner = run.explorer.planner
    predict = planner.model.predict

    def poisoned(states, actions):
        predictive = predict(states, actions)
        means = predictive.means.clone()
        means[0, ::2] = poison
        return Predictive(means, predictive.variances)

    planner.model.predict = poisoned
    finished(run)
    assert 0.3 < planner.agent.memory[: planner.agent.stored, -1].mean() < 0.7
    assert all(np.isfinite(a).all() for a in state.capture(planner.agent).values() if a.ndim)


def test_the_evaluator_learns_to_reach_the_flag_from_a_buffer_that_covers_the_valley():
    settings = specs.evaluation(study("laptop"), "mountain_car", "random")
    car, buffer = exploration("mountain_car", "random").environment, Buffer(2000, 2, 1)
    random = np.random.default_rng(0)
    for _ in range(2000):
        car.physics = before = random.uniform(*np.transpose(car.state_box))
        action = random.uniform(-1, 1, 1)
        buffer.add(before, action, car.step(action)[0])
    assert finished(Evaluation(settings, buffer, Runtime(0))).results()[0]["success"] == 100


class OnlyOnTheDevice(TorchDispatchMode):
    """Fails on a CPU tensor. Reading a value back already fails, since meta tensors have none."""

    def __torch_dispatch__(self, function, types, arguments=(), options=None):
        result = function(*arguments, **(options or {}))
        for tensor in tree_leaves((arguments, options, result)):
            assert not isinstance(tensor, torch.Tensor) or tensor.is_meta, function
        return result


def move_to_meta(owner, seen):
    """Replace each tensor that `owner` can reach with one that has no values."""
    if isinstance(owner, torch.Tensor):
        return owner.to("meta")
    if isinstance(owner, dict):
        return {key: move_to_meta(value, seen) for key, value in owner.items()}
    if isinstance(owner, list | tuple):
        moved = [move_to_meta(value, seen) for value in owner]
        return type(owner)(*moved) if hasattr(owner, "_fields") else type(owner)(moved)
    if type(owner).__module__.startswith("lapex") and id(owner) not in seen:
        seen.add(id(owner))
        vars(owner).update(move_to_meta(vars(owner), seen))
    return torch.device("meta") if isinstance(owner, torch.device) else owner


@pytest.mark.parametrize(("problem", "explorer"), EXPLORERS[:5])
def test_the_hot_loops_stay_on_the_device_and_never_wait_for_it(problem, explorer):
    run = finished(exploration(problem, explorer, departures=True))
    planner = move_to_meta(run.explorer.planner, set())
    states, actions, after = run.buffer.tensors(torch.device("meta"))
    mdp = ImaginedMDP(planner.model, run.explorer.utility, states, clip=True)
    rows, before = planner.model.trainer.order[:, 0], planner.agent.stored
    planner.agent.stored -= 8
    with OnlyOnTheDevice():
        x = torch.cat([states, actions], 1)
        planner.model.trainer.step(x[rows], after[rows], x[rows[0], :1], 0.1)
        planner.place_actors(states[0], states)
        planner.agent.remember(planner.imagined_step(mdp, planner.agent.sample_actions)())
        planner.agent.update(planner.agent.pick_rows())
    assert planner.agent.stored == before
    with pytest.raises(AssertionError), OnlyOnTheDevice():
        torch.ones(2)


def test_dealing_rows_to_members_samples_the_ensembles_mixture():
    run = finished(exploration("mountain_car", "ensemble-renyi"))
    model = run.explorer.planner.model
    model.scaled.estimator.network.weights.normal_(0, 0.4)  # so that the members differ
    states, actions, _ = (tensor[:4] for tensor in run.buffer.tensors(CPU))
    draws = torch.stack([model.sample(states, actions) for _ in range(1500)])
    predictive = model.predict(states, actions)
    assert (predictive.epistemic > predictive.aleatoric).any()
    deviation = (predictive.aleatoric + predictive.epistemic).sqrt()
    assert ((draws.mean(0) - predictive.mean).abs() < 0.1 * deviation).all()
    torch.testing.assert_close(draws.std(0), deviation, rtol=0.1, atol=0)
