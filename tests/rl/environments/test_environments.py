from itertools import product

import gymnasium
import numpy as np
import pytest
import torch

from lapex.rl.environments.ant_maze import CORRIDOR, AntMaze
from lapex.rl.environments.half_cheetah import HalfCheetah
from lapex.rl.environments.mountain_car import MountainCar
from lapex.rl.episodes import play
from lapex.rl.settings import SimulatorSettings
from lapex.support import state
from lapex.support.errors import Diverged
from lapex.support.registry import ENVIRONMENTS


def build(kind, noise=0.02, steps=300, seed=0):
    return kind(SimulatorSettings(episode_steps=steps, observation_noise=noise), seed)


def actions(environment, count):
    return np.random.default_rng(0).uniform(-1, 1, (count, environment.action_size))


def trajectory(environment, count):
    return np.array([environment.step(action)[0] for action in actions(environment, count)])


@pytest.fixture(params=ENVIRONMENTS)
def name(request):
    return request.param


def test_declared_sizes_and_tasks_are_the_real_ones(name):
    environment = build(ENVIRONMENTS[name].load())
    sizes = len(environment.state), environment.simulator.action_space.shape[0]
    assert sizes == (environment.state_size, environment.action_size) == ENVIRONMENTS[name].sizes
    assert tuple(environment.tasks) == ENVIRONMENTS[name].tasks


def test_one_seed_gives_one_trajectory_noise_included(name):
    environment, runs = build(ENVIRONMENTS[name].load()), []
    for seed in (7, 7, 7, 8):
        runs.append(np.vstack([environment.reset(seed), trajectory(environment, 40)]))
    assert (runs[0] == runs[1]).all() and (runs[0] == runs[2]).all()
    assert (runs[0] != runs[3]).any()


def test_a_restored_simulator_takes_the_same_next_steps(name):
    original, restored = (build(ENVIRONMENTS[name].load(), seed=seed) for seed in (0, 1))
    trajectory(original, 30)
    while name != "mountain_car" and not original.simulator.data.ncon:
        trajectory(original, 1)
    state.restore(restored, state.capture(original), torch.device("cpu"))
    assert (trajectory(original, 50) == trajectory(restored, 50)).all()
    assert (original.physics == restored.physics).all()
    assert (original.reset() == restored.reset()).all()


def test_observation_noise_has_its_size():
    cheetah = build(HalfCheetah)
    noise = [cheetah.step(action)[0] - cheetah.true_state for action in actions(cheetah, 200)]
    assert np.std(noise) == pytest.approx(0.02, rel=0.05)


def test_cheetah_states_and_rewards_follow_gymnasium():
    ours, theirs = build(HalfCheetah, noise=0), gymnasium.make("HalfCheetah-v5")
    theirs.reset(seed=0)
    for action in actions(ours, 20):
        observation, reward, *_ = theirs.step(action)
        after, _ = ours.step(action)
        assert np.r_[after[0], np.arctan2(*after[1:3]), after[3:18]] == pytest.approx(
            observation, abs=1e-5
        )
        assert ours.tasks["running"].reward(action, after) == pytest.approx(reward, abs=1e-5)
        pitch_rate = theirs.unwrapped.data.joint("rooty").qvel[0]
        flipping = ours.tasks["flipping"].reward(action, after)
        assert flipping == pytest.approx(pitch_rate - 0.1 * action @ action, abs=1e-5)


def test_the_car_reaches_the_flag_by_swinging_and_not_by_pushing():
    car = build(MountainCar, noise=0, steps=500)
    task = car.tasks["flag"]
    swung = play(car, lambda state: np.sign(state[1:] - 1e-9), task)
    pushed = play(car, lambda state: np.ones(1), task)
    assert (task.scores(swung.rewards)["success"], swung.rewards.sum()) == (100, 100)
    assert (task.scores(pushed.rewards)["success"], len(pushed.rewards)) == (0, 500)
    assert task.scores(np.eye(101)[100]) == {"success": 100, "success_100": 0}
    assert task.scores(np.eye(101)[99]) == {"success": 100, "success_100": 100}
    around_the_flag = car.simulator.goal_position + np.array([[-1e-6, 0], [1e-6, 0]])
    assert task.reward(None, around_the_flag).tolist() == [0, 100]


def test_an_episodes_score_is_the_sum_of_gymnasiums_rewards_whatever_the_noise():
    cheetah, theirs = build(HalfCheetah, noise=1, steps=20), gymnasium.make("HalfCheetah-v5")
    theirs.reset(seed=0)
    task, planned = cheetah.tasks["running"], actions(cheetah, 20)
    episode = play(cheetah, lambda _: planned[cheetah.elapsed], task)
    total = sum(theirs.step(action)[1] for action in planned)
    assert task.scores(episode.rewards) == {"running": pytest.approx(total)}


def test_the_cars_coverage_is_the_share_of_a_histogram_that_is_filled_so_far():
    space = gymnasium.make("MountainCarContinuous-v0").observation_space
    positions = np.random.default_rng(0).uniform(space.low, space.high, (300, 2))
    box = np.c_[space.low, space.high]
    expected = [100 * (np.histogram2d(*positions[:n].T, 20, box)[0] > 0).mean() for n in (50, 300)]
    assert MountainCar.coverage(positions)[[49, 299]] == pytest.approx(expected)


def test_every_cell_centre_makes_full_coverage():
    ant, positions = build(AntMaze), []
    for (x, y), dx, dy in product(CORRIDOR, *[(-0.75, -0.25, 0.25, 0.75)] * 2):
        ant.simulator.data.qpos[:2] = x + dx, y + dy
        positions.append(ant.position)
    assert AntMaze.coverage(np.array(positions)) == pytest.approx(100 * np.arange(1, 113) / 112)
    assert AntMaze.coverage(np.array([[2.0, 0], [9, 9]]))[-1] == 0  # a wall, and outside


def test_an_ant_that_stands_still_covers_one_cell():
    ant = build(AntMaze, noise=1)
    ant.simulator.set_state(
        np.r_[0.25, 0.25, 0.55, 1, 0, 0, 0, 0, 1, 0, -1, 0, -1, 0, 1], np.zeros(14)
    )
    positions = [(ant.step(np.zeros(8)), ant.position)[1] for _ in range(100)]
    assert AntMaze.coverage(np.array(positions))[-1] == pytest.approx(100 / 112)


def test_walls_stop_the_ant_and_its_mean_velocity_is_its_movement():
    ant = build(AntMaze, noise=0)
    for _ in range(100):
        ant.simulator.data.qvel[0], before = 2, ant.position
        after, over = ant.step(np.zeros(8))
        assert after[-2:] == pytest.approx((ant.position - before) / 0.05, abs=1e-5)
        assert ant.position[0] < 1 and not over


def test_an_unstable_simulation_is_a_divergence():
    cheetah = build(HalfCheetah)
    cheetah.simulator.data.qvel[:] = 1e12
    with pytest.raises(Diverged, match="unstable"):
        cheetah.step(np.zeros(6))
