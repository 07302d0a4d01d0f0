"""A spec holds all the settings that one job's result depends on, and nothing else.

Each stage has its own class of spec. A job reruns when its spec changes, and its outputs store the
spec in their header, under `settings`.
"""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import ConfigDict, model_validator

from lapex.support.settings import Settings

Stored = Mapping[str, Any]
"""A spec as JSON, which is its form in a rule's params and in a header."""


class Spec(Settings):
    model_config = ConfigDict(
        validate_by_name=True, serialize_by_alias=True, ser_json_inf_nan="constants"
    )

    @model_validator(mode="before")
    @classmethod
    def _read_nulls(cls, values: Any) -> Any:
        """A spec never comes from the command line, so the word null in it is a user's text."""
        return values

    def stored(self) -> Stored:
        return self.model_dump(mode="json")

    @classmethod
    def from_stored(cls, stored: Stored) -> Self:
        """A setting that is newer than the stored spec gets its default."""
        return cls.parse(stored)


class RunSpec(Spec):
    """The spec of a job whose result belongs to a row of a table.

    A row is named by a problem, a method and the column `utility`. A subclass that fills that
    column names its field for what it holds, and gives it the alias "utility".
    """

    problem: str
    method: str

    @model_validator(mode="before")
    @classmethod
    def _skip_empty_column(cls, values: Any) -> Any:
        """Release 0.1.0 stored the column `utility` in every spec, even where it was empty."""
        has_column = any("utility" in (n, field.alias) for n, field in cls.model_fields.items())
        if has_column or not isinstance(values, Mapping) or values.get("utility") != "":
            return values
        return {name: value for name, value in values.items() if name != "utility"}

    def row(self) -> dict[str, str]:
        stored = self.stored()
        return {column: stored.get(column, "") for column in ("problem", "method", "utility")}
