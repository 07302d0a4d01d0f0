"""The specs of chapter 3's stages."""

from lapex.estimators.settings import EstimatorSettings
from lapex.support.specs import RunSpec, Spec


class DataSpec(Spec):
    problem: str


class TrainingSpec(RunSpec):
    estimator: EstimatorSettings
    as_is: bool = True
    """Whether `lapex.fit` leaves awkward values as they are, as the thesis does."""
