"""The specs of the survey's stages."""

from pydantic import Field

from lapex.estimators.settings import EstimatorSettings
from lapex.support.specs import RunSpec, Spec

Candidates = tuple[EstimatorSettings | None, ...]
"""The settings to tune over, in order. None stands for a value outside the setting's range."""


class DataSpec(Spec):
    digit_rows: int


class EntrySpec(DataSpec, RunSpec):
    """One row of the leaderboard."""

    option: str = Field("", alias="utility")
    candidates: dict[str, Candidates]
    """For each problem that the entry suits."""
    held_back: int = 0
    """The number of candidates at each end that are tried only if the search gets there."""
    shared_prior: EstimatorSettings | None = None
    """The settings of the fit that is compared with HMC's, if the method can have HMC's prior."""
    calibrated: bool = False
    """Whether the candidates are calibrated on the validation rows."""


class ExperimentSpec(DataSpec, RunSpec):
    """One of the experiments on the digits. `method` is the experiment's name."""

    estimator: EstimatorSettings
