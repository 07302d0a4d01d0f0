"""How a study states a claim of the thesis, and the test of it."""

from dataclasses import dataclass
from typing import NamedTuple

from lapex.registry import ENVIRONMENTS


class Side(NamedTuple):
    """A score for each seed: the mean of a metric over some explorers, at the last checkpoint."""

    problem: str
    explorers: tuple[str, ...]
    metric: str


class Contrast(NamedTuple):
    """The claim is that `larger` exceeds `smaller`. Seeds are paired."""

    larger: Side
    smaller: Side | float


@dataclass(frozen=True)
class Claim:
    name: str
    section: str
    statement: str
    test: str
    unit: str
    contrasts: tuple[Contrast, ...]
    """All of them must hold, unless `one_is_enough`."""
    margin: float = 0.0
    """For "as good as": the shortfall that still counts as a match."""
    split: str = ""
    """What it is judged on, if it is judged in more than one way."""
    one_is_enough: bool = False

    @property
    def depends_on_scale(self) -> bool:
        """Chapter 3 and the benchmark have the thesis's sizes at the laptop scale too."""
        return self.contrasts[0].larger.problem in ENVIRONMENTS
