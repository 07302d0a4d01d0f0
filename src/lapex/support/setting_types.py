"""The types of settings that name methods, problems and explorers."""

from typing import Annotated, TypeVar

from pydantic import AfterValidator, Field

from lapex.support.registry import METHODS, PROBLEMS, Registry
from lapex.support.settings import Natural

T = TypeVar("T")


def named_in(registry: Registry) -> AfterValidator:
    return AfterValidator(lambda name: registry[name] and name)


def _distinct(values: tuple[T, ...]) -> tuple[T, ...]:
    if repeated := [value for value in values if values.count(value) > 1]:
        raise ValueError(f"{repeated[0]} is listed twice.")
    return values


Distinct = Annotated[tuple[T, ...], AfterValidator(_distinct)]
Seeds = Annotated[Distinct[Natural], Field(min_length=1)]
Method = Annotated[str, named_in(METHODS)]
Problem = Annotated[str, named_in(PROBLEMS)]


def split_explorer(explorer: str) -> tuple[str, str]:
    """Split `ensemble-renyi` into method and utility. For model-free SAC, the second is a task."""
    method, _, utility = explorer.partition("-")
    return method, utility
