"""Declares the `explore` target."""

from lapex.pipeline.call import Call
from lapex.pipeline.study import Study
from lapex.pipeline.targets import Key, UserTarget
from lapex.pipeline.user_study import UserStudy
from lapex.studies.own_environment.settings import ExploreSettings


def prepare(call: Call) -> UserStudy:
    from lapex.studies.own_environment.environment import EnvironmentStudy  # slow to import

    return EnvironmentStudy(call)


KEYS = [
    Key("env", "Pendulum-v1", "An ID, or my_module:MyEnv-v0"),
    Key("env_kwargs", "{g: 5}", "Arguments for gymnasium.make"),
    Key("steps", "4000", "Real steps in each run, in place of 2,000"),
    Key("seeds", "0,1,2", "The seeds themselves. A verdict needs three"),
    Key("methods", "ensemble", "The models of the dynamics"),
    Key("utilities", "entropy", "What the explorers seek"),
    Key("plugins", "mine.py", "Your own methods and utilities"),
    Key("name", "my", "The folder in results/, figures/ and report/"),
]
TARGET = UserTarget(
    name="explore",
    question="Which explorer suits a Gymnasium environment?",
    summary="Compares explorers with random actions in an environment, and saves what they learn.",
    examples=["env=Pendulum-v1", "env=my_module:MyEnv-v0 steps=4000 plugins=mine.py"],
    keys_by_heading={"The keys": KEYS},
    usage="explore needs a Gymnasium environment: explore --config env=Pendulum-v1",
    prepare=prepare,
)
STUDY = Study(
    name="own_environment",
    position=6,
    config={"explore": ExploreSettings},
    affects_report=False,
    user_target=TARGET,
)
