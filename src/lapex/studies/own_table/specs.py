"""The specs of `compare`'s stages."""

from typing import Literal, TypedDict

from lapex.estimators.settings import EstimatorSettings
from lapex.support.specs import RunSpec, Spec
from lapex.user_data.options import TableOptions
from lapex.user_data.roles import Roles

Part = Literal["random", "gap", "final"]
"""The main splits, the gap splits, or one fit on all the rows."""


class TableSpec(Spec):
    """The user's file is no input of a rule, where a brace in its name would be a wildcard."""

    options: TableOptions
    roles: Roles
    table_digest: str


class SplitsSpec(RunSpec):
    """A baseline on some splits of the table. `problem` is the study's name."""

    table_digest: str
    part: Part
    splitting: str = "random"
    splits: int | None = None
    """Their number. A random split is the same whatever that is, so it has None."""
    gaps: tuple[str, ...] = ()
    """For the gap splits, the feature of each."""


class NetworkSpec(SplitsSpec):
    estimator: EstimatorSettings


class Context(TypedDict):
    """The facts that the report needs and that the runs don't record."""

    name: str
    source: str
    notes: list[str]
    warnings: list[str]
    predictions: list[str]
