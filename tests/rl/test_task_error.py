"""The test set of task transitions, and the scores that are taken on it."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
from explorations import CPU, assert_resumes_exactly, exploration, finished, short_study

from lapex.metrics.sparsification import ause, ause_sum
from lapex.metrics.state_coverage import state_coverage
from lapex.rl.buffer import Buffer
from lapex.rl.calibrate import TestSetCalibration as Calibration
from lapex.rl.environments.factory import make_environment
from lapex.rl.episodes import play
from lapex.rl.task_error import TaskError, task_errors
from lapex.rl.task_transitions import TaskTransitions, simulated_returns
from lapex.studies.exploration import specs
from lapex.support.runtime import Runtime


@pytest.fixture(scope="module")
def planned():
    search = {"episodes": 1, "horizon": 8, "samples": 16}
    settings = specs.task_transitions(short_study(task_transitions=search), "half_cheetah")
    return settings, finished(TaskTransitions(settings, Runtime(0)))


def test_the_planner_with_the_true_simulator_does_the_tasks(planned):
    settings, work = planned
    random, environment = np.random.default_rng(0), make_environment(settings, 0)
    for name, task in environment.tasks.items():
        chance = [
            play(environment, lambda _: random.uniform(-1, 1, 6), task).rewards.sum()
            for _ in range(10)
        ]
        assert work.returns[name][0] > max(chance)
        _, actions, next_states = work.test_sets[name].arrays().values()
        assert task.reward(actions, next_states).sum() == pytest.approx(work.returns[name][0], 1e-4)


def test_the_search_pays_for_a_running_cheetah_on_its_back_and_the_return_does_not(planned):
    simulator = make_environment(planned[0], 0)
    simulator.simulator.data.qpos[1:3] = 2, np.pi  # upside down, and falling freely
    still = torch.zeros(3, 6, 1)
    costs = {
        name: simulated_returns(simulator, task, still)
        - simulated_returns(simulator, task, still, 10)
        for name, task in simulator.tasks.items()
    }
    assert costs["running"].item() == pytest.approx(3 * 10 * 1.75, rel=0.01)
    assert costs["flipping"].item() == 0


def test_task_error_is_the_rmse_in_the_test_sets_deviations(planned):
    test_sets = planned[1].test_sets
    stands_still = SimpleNamespace(
        runtime=Runtime(0),
        predict=lambda states, actions: SimpleNamespace(mean=torch.zeros_like(states)),
        advance=torch.add,
    )
    changes = {task: own.next_states - own.states for task, own in test_sets.items()}
    deviations = np.concatenate(list(changes.values())).std(0)
    expected = {task: np.sqrt(np.mean((own / deviations) ** 2)) for task, own in changes.items()}
    assert task_errors(stands_still, test_sets) == pytest.approx(expected, rel=1e-4)


def test_a_buffer_of_the_tasks_own_transitions_scores_best(planned):
    test_sets, model = planned[1].test_sets, {"hidden": [32, 32], "epochs": 300, "max_steps": 300}
    study = short_study(task_error={"model": model})
    settings = specs.task_error(study, "half_cheetah", "random").changed(checkpoints=[30])
    own, random = (
        finished(TaskError(settings, buffer, test_sets, Runtime(0))).scores["30"]
        for buffer in (test_sets["running"], finished(exploration("half_cheetah", "random")).buffer)
    )
    assert own["task_error_running"] < 0.5 * random["task_error_running"]
    assert own["task_error"] == (own["task_error_running"] + own["task_error_flipping"]) / 2


def test_a_checkpoints_score_sees_only_the_steps_before_it(planned):
    buffer = finished(exploration("half_cheetah", "random")).buffer
    settings = specs.task_error(short_study(), "half_cheetah", "random").changed(
        checkpoints=[40, 70]
    )
    whole, cut = (
        finished(TaskError(settings, own, planned[1].test_sets, Runtime(0))).scores
        for own in (buffer, Buffer.from_arrays(buffer.arrays(), 40))
    )
    assert cut == {"40": whole["40"]} and whole["70"] != whole["40"]
    needed = np.concatenate([own.states for own in planned[1].test_sets.values()])
    visited = np.r_[buffer.states[:40], buffer.next_states[:40]]
    assert whole["40"]["state_coverage"] == state_coverage(visited, needed.min(0), needed.max(0))


def test_calibration_ranks_standardised_errors_by_the_total_variance(planned):
    buffer, test_sets = planned[1].test_sets["running"], planned[1].test_sets
    settings = specs.calibration(short_study(), "half_cheetah", "ensemble-renyi")
    work = finished(Calibration(settings, buffer, Runtime(0), test_sets))
    states, actions, after = test_sets["flipping"].tensors(CPU)
    p = work.model.predict(states, actions)
    errors = (work.model.advance(states, p.mean) - after).abs() / work.model.scaled.targets.scale
    pair = errors.mean(1).numpy(), (p.variances.mean(0) + p.means.var(0, correction=0)).mean(1)
    found = work.results()[0]
    assert (found["flipping_ause"], found["flipping_ause_sum"]) == pytest.approx(
        (ause(*pair), ause_sum(*pair)), rel=1e-4
    )


def test_the_jobs_on_the_test_set_resume_bit_for_bit(planned):
    study, test_sets = short_study(checkpoints=[40, 70]), planned[1].test_sets
    buffer = finished(exploration("half_cheetah", "random")).buffer
    settings = specs.task_error(study, "half_cheetah", "random")
    assert_resumes_exactly(lambda: TaskError(settings, buffer, test_sets, Runtime(0)))
    settings = specs.calibration(study, "half_cheetah", "laplace_last_mc-entropy")
    assert_resumes_exactly(lambda: Calibration(settings, buffer, Runtime(0), test_sets))
    settings = specs.task_transitions(short_study(task_transitions={"episodes": 4}), "half_cheetah")
    assert_resumes_exactly(lambda: TaskTransitions(settings, Runtime(0)))
