"""How a header lists the seeds that diverged."""

from typing import NotRequired, TypedDict


class Divergence(TypedDict):
    seed: int
    step: int | None
    reason: str
    problem: NotRequired[str]
    """Only a run that covers several problems has it."""
