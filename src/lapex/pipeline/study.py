"""How a study declares itself to the workflow."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from importlib import import_module
from importlib.resources import files
from pathlib import Path
from typing import Any

from lapex.pipeline.call import Call
from lapex.pipeline.inputs import Inputs, no_runs
from lapex.pipeline.runs import RunFile
from lapex.pipeline.selection import Selection
from lapex.pipeline.stage import Stage
from lapex.pipeline.targets import UserTarget
from lapex.support.errors import LapexError
from lapex.support.rates import Rates

Grid = Callable[[Call, Selection], Iterable[RunFile]]
"""Lists every per-run file of a study. The plan then drops those that aren't selected."""


class Part(Enum):
    """The parts of the report, in order, each with its heading."""

    THESIS = "The thesis, run again"
    OURS = "Beyond the thesis"
    APPENDIX = "Appendix"
    """Its sections are folded away whole."""


@dataclass(frozen=True)
class Section:
    """A section of the report. The study's `answers.py` writes its discussion from the scores.

    `lead`, `shown` and `folded` name modules in tables/ and figures/, separated by spaces.
    """

    id: str
    title: str
    part: Part
    introduction: Sequence[str] = ()
    """Its first paragraphs, which hold whatever the results are."""
    lead: str = ""
    """What stands between the introduction and the discussion."""
    shown: str = ""
    """What follows the discussion and the verdicts."""
    folded: str = ""
    videos: Sequence[str] = ()
    """The names of its videos, which the study's `videos.py` describes and draws."""
    claims_on: Sequence[str] = ()
    """It has the verdicts of the claims on these problems."""
    is_in_all: bool = True
    """Whether the default target makes its contents. If not, only the reference shows them."""
    lists_departures: bool = False
    """Whether it has the table that the study's `departures.py` writes."""
    lists_timings: bool = False
    """Whether it has the measurements that the study's `timings.py` summarises."""

    @property
    def stems(self) -> list[str]:
        return f"{self.lead} {self.shown} {self.folded}".split()


@dataclass(frozen=True)
class Item:
    """A table or a figure. Its module is slow to import, so it is loaded only when it is needed."""

    stem: str
    module: str
    section: str
    is_in_all: bool = True

    def load(self) -> Any:
        return import_module(self.module)

    @property
    def caption(self) -> str:
        return f"{self.load().TITLE}. {self.load().CAPTION}"


@dataclass(frozen=True)
class Study:
    name: str
    """The name of its folder in lapex.studies and in workflow/scripts, and of its rule file."""
    position: int
    """Its place in the report."""
    config: Mapping[str, Any] = field(default_factory=dict)
    """The type of each section of the config that belongs to it."""
    shared_sections: Mapping[str, str] = field(default_factory=dict)
    """Sections whose keys hold for every entry of another section, each with that other's name."""
    stages: Sequence[type[Stage]] = ()
    grid: Grid | None = None
    reference_grid: Grid | None = None
    """The grid of the committed reference, if that is larger."""
    grid_keys: Sequence[str] = ()
    """The settings that set its grid, for the message that a selection leaves nothing to run."""
    own_methods: Sequence[str] = ()
    """The names in its grid that `methods=` may select, and that the registry lacks."""
    sections: Sequence[Section] = ()
    claim_scores: Sequence[str] = ()
    """The names of the score files that the claims in its `claims.py` are judged on."""
    resampled_runs: Inputs = no_runs
    """The runs whose seeds share their test rows. Its `claims.py` has `resamples` for those."""
    timings: Inputs = no_runs
    """Runs that the claims and the report use if they exist, and never start. See `timings.py`."""
    opening_figure: str = ""
    """The figure that the report opens with, if it is this study's. No section repeats it."""
    is_in_thesis: bool = False
    affects_report: bool = True
    """Whether an override of its config can change the reproduction's results."""
    targets: Mapping[str, str] = field(default_factory=dict)
    """What each of its targets makes, apart from those of single tables and figures."""
    user_target: UserTarget | None = None
    cpu_rates: Callable[[Path], Rates | None] = lambda checkout: None
    gpu_rates: Callable[[str | None], Rates | None] = lambda card: None
    """These two give the speed of the device, if one of the study's targets has measured it."""

    def __post_init__(self) -> None:
        listed = {stem for section in self.sections for stem in section.stems}
        for stem in listed - {*self.items("tables"), *self.items("figures")}:
            raise LapexError(f"The {self.name} study has no {stem}.py in its tables/ or figures/.")

    def module(self, name: str) -> str | None:
        """The full name of an optional module, such as `claims`, if the study has it."""
        package = f"lapex.studies.{self.name}"
        return f"{package}.{name}" if files(package).joinpath(f"{name}.py").is_file() else None

    def load(self, name: str) -> Any:
        """An optional module, or None if the study lacks it."""
        module = self.module(name)
        return import_module(module) if module else None

    def items(self, folder: str) -> dict[str, Item]:
        """The study's "tables" or its "figures"."""
        package = f"lapex.studies.{self.name}"
        return {
            stem: Item(stem, f"{package}.{folder}.{stem}", section.title, section.is_in_all)
            for section in self.sections
            for stem in section.stems
            if files(package).joinpath(folder, f"{stem}.py").is_file()
        }
