"""The specs of active learning's stages."""

from pydantic import Field

from lapex.estimators.settings import EstimatorSettings
from lapex.studies.active_learning.settings import Schedule
from lapex.support.specs import RunSpec, Spec


class PoolsSpec(Spec):
    problems: tuple[str, ...]
    simulated_rows: int


class LearningSpec(PoolsSpec, RunSpec):
    strategy: str = Field(alias="utility")
    schedule: Schedule
    estimator: EstimatorSettings
