"""The types with which a study states a claim of the thesis and how to test that claim."""

from dataclasses import dataclass
from typing import NamedTuple

from lapex.report.names import explorer_label, label
from lapex.support.registry import ENVIRONMENTS
from lapex.support.setting_types import split_explorer

SLIDES = "Slides"
"""The `section` of a claim that is from the survey's slides, and not from the thesis."""


class Side(NamedTuple):
    """One side of a contrast: the final score on a metric, averaged over explorers."""

    problem: str
    explorers: tuple[str, ...]
    metric: str
    name: str = ""
    """What the report calls this side, if not by its explorers' labels."""
    test_share: float = 0.0
    """If each seed has its own split of one table, the share of the rows that are test rows."""


class Contrast(NamedTuple):
    """The hypothesis that `larger` exceeds `smaller`."""

    larger: Side | float
    smaller: Side | float

    @property
    def sides(self) -> list[Side]:
        """The sides that are measured. A number is a fixed threshold."""
        return [side for side in self if isinstance(side, Side)]


def _name_of(side: Side | float) -> str:
    if not isinstance(side, Side):
        return f"{side:g}"
    labels = (explorer_label(*split_explorer(explorer)) for explorer in side.explorers)
    return side.name or " and ".join(labels)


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
    revision: str = ""
    """What was changed in the test after runs that it judges had been seen, if anything was."""

    @property
    def sides(self) -> list[Side]:
        return [side for contrast in self.contrasts for side in contrast.sides]

    @property
    def has_several_problems(self) -> bool:
        return len({side.problem for side in self.sides}) > 1

    @property
    def comparisons_to_support(self) -> int:
        """The count that a supporting interval is corrected for. It is 1 if all must hold."""
        return len(self.contrasts) if self.one_is_enough else 1

    @property
    def comparisons_to_refute(self) -> int:
        """The count that a refuting interval is corrected for. It is 1 if all must fail."""
        return 1 if self.one_is_enough else len(self.contrasts)

    def name_of(self, contrast: Contrast) -> str:
        """What the column `comparison` of claims.csv calls one of the contrasts."""
        name = " minus ".join(map(_name_of, contrast))
        if self.has_several_problems:
            name += f" ({label(contrast.sides[0].problem).partition(',')[0]})"
        return name

    @property
    def depends_on_scale(self) -> bool:
        """True for chapter 4 only, since other studies keep the thesis's sizes on a laptop."""
        return self.sides[0].problem in ENVIRONMENTS

    @property
    def is_paired(self) -> bool:
        """Whether runs of one seed share their data. Explorers share only a short warm-up."""
        return not self.depends_on_scale

    def has_original_size(self, scale: str) -> bool:
        """Whether the networks at this scale are as large as those of which the claim was made."""
        return self.section != SLIDES and (scale == "thesis" or not self.depends_on_scale)
