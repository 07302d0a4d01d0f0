"""The types with which a study states a claim of the thesis and how to test that claim."""

from dataclasses import dataclass
from typing import NamedTuple

from lapex.registry import ENVIRONMENTS


class Side(NamedTuple):
    """One side of a contrast: each seed's final score on a metric, averaged over explorers."""

    problem: str
    explorers: tuple[str, ...]
    metric: str


class Contrast(NamedTuple):
    """The hypothesis that `larger` exceeds `smaller`, compared seed by seed."""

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
    """Every contrast must hold, unless `one_is_enough` is set."""
    margin: float = 0.0
    """For a claim of "as good as", the largest shortfall that still counts as a match."""
    split: str = ""
    """For a claim that is tested in several ways, the data split or metric of this test."""
    one_is_enough: bool = False

    @property
    def depends_on_scale(self) -> bool:
        """True for chapter 4 only, since other studies keep the thesis's sizes on a laptop."""
        return self.contrasts[0].larger.problem in ENVIRONMENTS
