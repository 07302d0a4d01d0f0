from functools import partial

import pytest
import yaml
from helpers import CONFIG, ROOT, study

from lapex.app.catalogue import make_plan
from lapex.estimators.settings import THESIS_RECIPE, EstimatorSettings
from lapex.networks.settings import TrainingSettings
from lapex.pipeline.yaml_files import read_yaml
from lapex.studies.exploration import specs
from lapex.support.errors import LapexError
from lapex.support.registry import ENVIRONMENTS, THESIS_METHODS, UTILITIES

THESIS = study("thesis")


def assert_holds(settings, **expected):
    assert {name: getattr(settings, name) for name in expected} == expected


@pytest.mark.parametrize(
    ("name", "steps", "warmup", "episode", "noise", "every"),
    [
        ("mountain_car", 2500, 100, 500, 0, 500),
        ("half_cheetah", 20_000, 256, 100, 0.02, 2000),
        ("ant_maze", 12_000, 256, 300, 0.02, 2000),
    ],
)
def test_thesis_scale_is_section_4_4_2(name, steps, warmup, episode, noise, every):
    """With the exceptions of docs/methods.md: 200 evaluation epochs, and 500 steps for the car."""
    own = THESIS.environments[name]
    exploration, evaluation = own.exploration, own.evaluation
    assert len(own.seeds) == 3
    assert set(range(every, steps + 1, every)) <= set(own.checkpoints)
    assert_holds(own.simulator, episode_steps=episode, observation_noise=noise)
    assert_holds(exploration, steps=steps, warmup_steps=warmup, rebuild_every=25)
    assert_holds(exploration.policy, episodes=50, horizon=50, entropy_weight=0.02)
    assert_holds(evaluation, policies=3, episodes=1, share_model=False)
    assert_holds(evaluation.policy, episodes=250, horizon=100, entropy_weight=0.4)
    assert (exploration.model.epochs, evaluation.model.epochs) == (50, 200)
    assert (exploration.utility.tempering, exploration.baseline_entropy_weight) == (0.1, 0.2)
    assert own.calibration.episodes == 100
    for policy in (exploration.policy, evaluation.policy):
        assert_holds(policy, warmup_episodes=3, actors=128, hidden=(256, 256), batch_size=4096)
        assert_holds(policy, learning_rate=1e-3, discount=0.99, target_rate=0.005)
        assert_holds(policy, real_updates=100, updates_per_step=1, branch_share=0)
        assert_holds(policy, warm_start=False, standardise_rewards=False, clip_states=False)
    for model in (exploration.model, evaluation.model):
        assert_holds(model, hidden=(512,) * 4, activation="swish", log_variance_range=(-5, -1))
        assert_holds(model, learning_rate=1e-3, batch_size=256, prior_precision=1, gradient_clip=5)
        assert_holds(model, members=32, dropout_rate=0.25, dropout_layer="middle", max_steps=None)
        assert_holds(model, subnet_size=1000, subnet_selection="magnitude", evidence_steps=50)
        assert_holds(model, warm_start=False, noise_per_output=False, curvature_weighted=False)


def test_states_are_those_of_max():
    assert [ENVIRONMENTS[n].load().state_size for n in ("half_cheetah", "ant_maze")] == [19, 31]


def test_chapter_3_is_the_thesis_recipe_at_both_real_scales():
    assert THESIS.regression == study("laptop").regression
    assert THESIS.regression.estimator == EstimatorSettings(
        **THESIS_RECIPE, backend="laplace_torch"
    )
    for problem in ("simulated", "boston"):
        settings = partial(THESIS.regression.estimator_for, problem)
        assert_holds(settings("dropout"), epochs=2000, prior_precision=0, initialisation="torch")
        assert_holds(settings("ensemble"), epochs=500, prior_precision=0.2, initialisation="xavier")
        assert_holds(settings("map"), epochs=500, prior_precision=0.2, initialisation="torch")


def test_thesis_yaml_spells_out_every_setting_of_the_thesiss_methods():
    text = read_yaml(CONFIG / "thesis.yaml")
    of_thesis = {
        *TrainingSettings.model_fields,
        *(k for m in THESIS_METHODS.values() for k in m.reads),
    }
    of_thesis -= {"task", "prior_scale", "mixup", "temperature", "link", "tune_by_evidence"}
    for section in (
        text["regression"]["estimator"],
        text["all_environments"]["exploration"]["model"],
    ):
        assert set(section) <= set(EstimatorSettings.model_fields)
        assert of_thesis - set(section) <= {"initialisation"}  # chapter 3 has torch's own


def test_smoke_touches_every_environment_model_and_utility():
    files = [f for f in make_plan(ROOT, {"scale": "smoke"}, False).files if f.kind == "exploration"]
    real = [f for f in make_plan(ROOT, {"scale": "thesis"}, False).files if f.kind == "exploration"]
    assert {file.problem for file in files} == set(ENVIRONMENTS)
    assert {file.method for file in files} == {file.method for file in real}
    assert {file.option for file in files} >= set(UTILITIES)


def car(**changes):
    return {"environments": {"mountain_car": changes}}


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"scael": "smoke"}, "'scael'. Did you mean 'scale'"),
        ({"scale": "labtop"}, "Did you mean 'laptop'"),
        ({"regression": {"estimator": {"epoch": 5}}}, "'regression.estimator.epoch'. .* 'epochs'"),
        ({"regression": {"estimator": {"epochs": "-1"}}}, "'regression.estimator.epochs'"),
        ({"regression": {"methods": ["ensamble"]}}, "regression.methods.* Did you mean 'ensemble'"),
        ({"regression": {"seeds": [1, 1]}}, "regression.seeds.* listed twice"),
        ({"regression": 3}, "'regression' must hold keys"),
        (
            {"all_environments": {"exploration": {"policy": {"horizen": 5}}}},
            "'all_environments.exploration.policy.horizen'. Did you mean 'horizon'",
        ),
        (car(evaluation={"policy": {"discount": 1.5}}), "mountain_car.evaluation.policy.discount"),
        (car(checkpoints=[9000]), "checkpoints ends at 9000, and must end at"),
        (car(explorers=["laplace_subnet-renyi"]), "renyi compares members"),
        (car(explorers=["ensemble-entropi"]), "Did you mean 'entropy'"),
        (car(tasks=["flog"]), "Did you mean 'flag'"),
        ({"environments": {"ant": {}}}, "Did you mean 'ant_maze'"),
        ({"envs": "mountaincar"}, "Did you mean 'mountain_car'"),
        ({"seeds": "-1"}, "whole numbers"),
        ({"methods": "sac", "envs": "ant_maze"}, "leaves nothing to run"),
    ],
)
def test_a_mistake_is_named_with_its_fix(config, message):
    with pytest.raises(LapexError, match=message):
        make_plan(ROOT, config, has_gpu=False)


def test_command_line_strings_are_coerced_and_beat_the_files():
    model = {"hidden": ["7"], "max_steps": "null", "warm_start": "false"}
    loaded = study("laptop", all_environments={"exploration": {"model": model}})
    assert_holds(
        loaded.environments["mountain_car"].exploration.model,
        hidden=(7,),
        max_steps=None,
        warm_start=False,
    )


@pytest.mark.parametrize(
    ("change", "affected"),
    [
        ({"exploration": {"model": {"dropout_rate": 0.5}}}, {"dropout-entropy"}),
        ({"exploration": {"utility": {"tempering": 0.5}}}, {"ensemble-renyi"}),
        ({"exploration": {"policy": {"horizon": 7}}}, {"ensemble-renyi", "dropout-entropy"}),
        ({"evaluation": {"episodes": 7}, "seeds": [9], "checkpoints": [50, 20000]}, set()),
    ],
)
def test_a_setting_is_in_the_specs_of_just_the_runs_that_use_it(change, affected):
    changed = study("thesis", environments={"half_cheetah": change})
    assert affected == {
        explorer
        for explorer in ("ensemble-renyi", "dropout-entropy", "random", "sac-running")
        if specs.exploration(changed, "half_cheetah", explorer)
        != specs.exploration(THESIS, "half_cheetah", explorer)
    }


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"a:\n  b: 1\n  c: 2\n  b: 3\n", "line 4: the key 'b' is already set on line 2"),
        (b"a: [{b: 1, 'b': 2}]\n", "line 1: the key 'b' is already set"),
        (b"a:\n  max_steps: None\n", "line 2: None is text in YAML. Write null"),
        ("a: 1 # größer\n".encode("cp1252"), "Save it as UTF-8"),
        ("a: 1\n".encode("utf-16"), "Save it as UTF-8"),
        ("a: 1\n".encode("utf-16-le"), "Save it as UTF-8"),
        (b"a:\n\tb: 1\n", "line 2: it holds a tab"),
        ("a:\n  b:\xa01\n".encode(), "line 2: it holds a no-break space"),
        (b"```yaml\na: 1\n```\n", "line 1: it isn't valid YAML"),
        (b"- a\n", "must hold keys and values"),
    ],
)
def test_a_faulty_yaml_file_gets_one_line_with_the_cause(tmp_path, data, message):
    (tmp_path / "mine.yaml").write_bytes(data)
    with pytest.raises(LapexError, match=rf"mine\.yaml.*{message}") as error:
        read_yaml(tmp_path / "mine.yaml")
    assert "\n" not in str(error.value)


def test_valid_yaml_is_read_as_pyyaml_reads_it(tmp_path):
    text = "a: &shared {b: 1, c: 'None'}\r\nd:\r\n  <<: *shared\r\n  b: null\r\n"
    (tmp_path / "mine.yaml").write_bytes(text.encode("utf-8-sig"))
    assert read_yaml(tmp_path / "mine.yaml") == yaml.safe_load(text)
    (tmp_path / "mine.json").write_text('{\n\t"a": {"b": null}\n}')
    assert read_yaml(tmp_path / "mine.json") == {"a": {"b": None}}
