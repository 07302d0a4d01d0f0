"""The specs of chapter 3's stages."""

from lapex.estimators.settings import EstimatorSettings
from lapex.support.specs import RunSpec, Spec


class DataSpec(Spec):
    problem: str


class TrainingSpec(RunSpec):
    estimator: EstimatorSettings
