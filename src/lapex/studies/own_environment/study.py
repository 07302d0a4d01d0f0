"""Declares the `explore` target."""

from lapex.pipeline.call import Call, UserTarget
from lapex.pipeline.study import Study
from lapex.pipeline.user_study import UserStudy
from lapex.studies.own_environment.settings import ExploreSettings


def prepare(call: Call) -> UserStudy:
    from lapex.studies.own_environment.environment import EnvironmentStudy  # slow to import

    return EnvironmentStudy(call)


TARGET = UserTarget(
    name="explore",
    keys=("env", "steps", "env_kwargs"),
    usage="explore needs a Gymnasium environment: explore --config env=Pendulum-v1",
    prepare=prepare,
)
STUDY = Study(
    "own_environment", position=6, config={"explore": ExploreSettings}, user_target=TARGET
)
