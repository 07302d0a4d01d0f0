"""What `explore` makes of its keys and of the environment, before any job."""

import json

import gymnasium
import numpy as np
import pytest
from helpers import ROOT
from ledge import Ledge

from lapex.app.catalogue import make_plan
from lapex.studies.own_environment.keywords import read_keywords
from lapex.studies.own_environment.stages import ExploreOwnEnvironment, PlanInOwnModel
from lapex.support.errors import LapexError


class Careless(Ledge):
    """Draws from a generator that the seed doesn't reach, at the moment that `when` names."""

    def __init__(self, when):
        super().__init__(centre=np.random.default_rng().random() if when == "made" else 0.0)
        self.when, self.own = when, np.random.default_rng(0)

    def reset(self, seed=None, options=None):
        return super().reset(seed=None if self.when == "reset" else seed)

    def step(self, action):
        return super().step(action * self.own.random() if self.when == "step" else action)


gymnasium.register("Careless-v0", Careless)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def plan_for(**keys):
    return make_plan(ROOT, {"scale": "laptop", "env": "Ledge-v0"} | keys, False)


@pytest.mark.parametrize(
    "given",
    [
        "{rate: 1e-3, name: soft, span: [-1, 2.5], mode: null, flag: false}",
        "{rate: 1e-3, name: soft, span: [-1, 2.5], mode: None, flag: False}",
        '{"rate": 0.001, "name": "soft", "span": [-1, 2.5], "mode": null, "flag": false}',
        "{'rate': 1e-3, 'name': 'soft', 'span': (-1, 2.5), 'mode': None, 'flag': False}",
        {"rate": 0.001, "name": "soft", "span": [-1, 2.5], "mode": None, "flag": False},
    ],
)
def test_env_kwargs_are_read_as_yaml_json_or_python(given):
    expected = {"flag": False, "mode": None, "name": "soft", "rate": 0.001, "span": [-1, 2.5]}
    assert json.dumps(read_keywords(given)) == json.dumps(expected)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("stride=5", "doesn't map names to values"),
        ("{stride:5}", "a space after each colon"),
        ("{stride: [5}", "can't be read"),
        ("{day: 2020-01-01}", "takes numbers, text"),
        ("{table: {1: 2}}", "keys inside 'table' must be text"),
        ("{strid: 5}", "unexpected keyword argument 'strid'"),
    ],
)
def test_bad_env_kwargs_are_refused(given, message):
    with pytest.raises(LapexError, match=message):
        plan_for(env_kwargs=given).user_study.introduction()


def test_env_kwargs_reach_the_jobs_and_name_another_study():
    plain = plan_for()
    plain.user_study.claim()
    changed = plan_for(env_kwargs="{stride: 0.1, centre: 2}")
    changed.user_study.claim()
    assert (plain.user_study.name, changed.user_study.name) == ("Ledge-v0", "Ledge-v0_2")
    assert plan_for(env_kwargs="{centre: 2, stride: 0.1}").user_study.name == "Ledge-v0_2"
    assert plan_for(env_kwargs="{}").user_study.name == "Ledge-v0"
    for stage in (ExploreOwnEnvironment, PlanInOwnModel):
        jobs = [
            stage.from_wildcards(p, {"explorer": "random", "seed": "0"}) for p in (plain, changed)
        ]
        assert not jobs[0].spec().env_kwargs
        assert jobs[1].spec().env_kwargs == {"stride": 0.1, "centre": 2}


@pytest.mark.parametrize("when", ["made", "reset", "step", "never"])
def test_an_environment_that_ignores_its_seed_gets_a_notice(when):
    lines = plan_for(env="Careless-v0", env_kwargs={"when": when}).user_study.introduction()
    assert any("ignores its seed" in line for line in lines) == (when != "never")


def test_the_defaults_have_the_planner_and_other_methods_do_not_inherit_its_utility():
    defaults = set(plan_for().user_study.explorers)
    assert {"laplace_last-information_planned", "correlated", "random"} < defaults
    assert plan_for(methods="dropout").user_study.explorers == ("dropout-entropy", "random")
    assert plan_for(methods="laplace_last").user_study.explorers[0] == "laplace_last-entropy"
    named = plan_for(methods="laplace_last,correlated", utilities="information_planned").user_study
    assert named.explorers == ("laplace_last-information_planned", "correlated", "random")


def test_an_infinite_number_and_the_word_null_reach_the_job_as_they_are():
    plan = plan_for(env_kwargs={"centre": 0.0, "stride": 0.1})
    keywords = plan.user_study.keywords = {"limit": float("inf"), "mode": "null"}
    job = ExploreOwnEnvironment.from_wildcards(plan, {"explorer": "random", "seed": "0"})
    assert job.spec().from_stored(job.settings()).env_kwargs == keywords
