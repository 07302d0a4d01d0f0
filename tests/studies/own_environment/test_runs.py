"""What a run of `explore` stores, and how it is scored."""

import re

import numpy as np
import pytest
from helpers import ROOT
from ledge import LIMIT, SETTINGS, explored, spec_of

import lapex
from lapex import records
from lapex.records import Record
from lapex.rl.specs import EnvironmentSpec
from lapex.studies.own_environment.planning import plan
from lapex.studies.own_environment.scoring import episode_length, score
from lapex.studies.own_environment.specs import PlanningSpec, ScoringSpec
from lapex.support.errors import LapexError
from lapex.support.registry import UTILITIES

EVALUATOR = SETTINGS.evaluator.changed(hidden=[16, 16], max_steps=500)
CONTROL = SETTINGS.control.changed(horizon=5)
FAR = {"centre": 3e9, "stride": 0.01}
"""In float32, neighbouring positions would be 256 apart."""


def as_record(run, diverged=()):
    return Record("buffer", {"diverged": list(diverged)}, run.transitions())


def after_exploring(**changes):
    exploration = spec_of(**changes)
    place = {name: getattr(exploration, name) for name in EnvironmentSpec.model_fields}
    return place | {"utility": "", "exploration": exploration, "evaluator": EVALUATOR}


def planned(record, **changes):
    return plan(PlanningSpec(**after_exploring(**changes), control=CONTROL), 0, record)


def opened(model, folder):
    records.write(folder / "model.npz", model)
    return lapex.load(folder / "model.npz")


@pytest.fixture(scope="module")
def run():
    return as_record(explored(steps=1000))


@pytest.fixture(scope="module")
def planning(run):
    return planned(run)


def test_transitions_keep_rewards_and_tell_termination_from_truncation(run):
    position, clock = run["next_states"].T
    has_fallen, is_late = abs(position) > 1, np.isclose(clock, 0.1 * LIMIT)
    np.testing.assert_allclose(run["rewards"], 1 + position)
    np.testing.assert_array_equal(run["terminated"], has_fallen)
    np.testing.assert_array_equal(run["truncated"], is_late & ~has_fallen)
    np.testing.assert_array_equal(run["ends"], 2 * run["terminated"] + run["truncated"])
    assert run["terminated"].any() and run["truncated"].any()


def test_the_saved_models_predict_the_change_the_reward_and_the_end(planning, tmp_path):
    dynamics, termination = (opened(model, tmp_path) for model in planning.models)
    found = dynamics.predict([[0.5, 1.0, -0.5], [-0.2, 0.3, 0.75]]).mean
    np.testing.assert_allclose(found, [[-0.2, 0.1, 1.3], [0.3, 0.1, 1.1]], atol=0.05)
    assert termination.predict([[0.5, 1.0], [1.2, 1.0]]).labels.tolist() == [False, True]


def test_the_example_in_the_docs_runs(run, planning, tmp_path, monkeypatch):
    folder = tmp_path / "results/Hopper-v5"
    records.write(folder / "buffers/random/seed_0.npz", run)
    for name, model in zip(("dynamics", "termination"), planning.models, strict=True):
        records.write(folder / f"models/random/seed_0/{name}.npz", model)
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(re.search(r"```py\n(.*?)```", (ROOT / "docs/explore.md").read_text(), re.S)[1], names)
    np.testing.assert_allclose(names["next_states"], run["next_states"], atol=0.1)
    assert ((names["ends"] > 0.5) == run["terminated"]).mean() > 0.95


def test_planning_stays_near_the_edge_without_falling(planning):
    returns = {metric: value for metric, _, value in planning.scored.scores}
    assert 0.75 * 2 * LIMIT < returns["planned_return"] < 2 * LIMIT
    assert returns["random_return"] < 0.6 * 2 * LIMIT


def test_a_diverged_run_gets_a_model_if_it_can_and_no_return(tmp_path):
    event = {"seed": 0, "step": 50, "reason": "unstable"}
    short = as_record(explored(steps=100), [event])
    assert planned(short).scored == ([], [])
    empty = Record("buffer", short.header, {key: a[:0] for key, a in short.arrays.items()})
    scored, models = planned(empty)
    assert not scored.scores and scored.diverged
    with pytest.raises(LapexError, match=r"holds no model.* ended before it had transitions"):
        opened(models[0], tmp_path)


def test_large_states_keep_their_small_changes_in_the_buffer_the_score_and_the_model(tmp_path):
    far = as_record(explored(env_kwargs=FAR))
    changes = (far["next_states"] - far["states"])[:, 0]
    np.testing.assert_allclose(changes, 0.01 * far["actions"][:, 0], atol=1e-6)
    scores = score(
        ScoringSpec(**after_exploring(), checkpoints=[400], runs_digest=""), 0, far, [far]
    ).scores
    assert {metric: value for metric, _, value in scores}["model_error"] < 0.1
    dynamics, termination = (opened(m, tmp_path) for m in planned(far, env_kwargs=FAR).models)
    assert dynamics.predict([[3e9, 1.0, 0.5]]).mean[0, 0] == pytest.approx(0.005, abs=5e-4)
    assert termination.predict([[3e9, 1.0]]).probabilities[0, 1] < 0.01


@pytest.mark.parametrize(
    "explorer", [*(f"ensemble-{name}" for name in UTILITIES), "laplace_last-information_planned"]
)
def test_every_explorer_acts_the_same_far_from_the_origin(explorer):
    brief = {"model": {"max_steps": 20}, "policy": {"episodes": 1, "horizon": 3}}
    near, far = (
        explored(explorer, 102, env_kwargs={"centre": centre}, **brief).buffer.actions
        for centre in (0.0, 1e7)
    )
    np.testing.assert_allclose(near, far, atol=0.01)


@pytest.mark.parametrize(("ends", "length"), [([0, 2, 0, 0, 0, 1, 0], 3), ([0, 0, 0, 0], 4)])
def test_episode_length_leaves_out_the_unfinished_episode(ends, length):
    assert episode_length(np.array(ends)) == length
