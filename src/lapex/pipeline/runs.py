"""The names of per-run files: runs/<problem>/<explorer>/<seeds>/<stage>.npz"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lapex.support.setting_types import split_explorer

SCALES = ("thesis", "laptop", "smoke")
REFERENCE = "reference"
REFERENCE_RUNS = Path("results/reference/runs")
FEWEST_RUNS = 3
"""A verdict needs at least this many runs."""


def name_seeds(seeds: Sequence[int]) -> str:
    """`seed_3`, `seeds_0-9` or `seeds_1+4`. So a job on fewer seeds has a file of its own."""
    ordered = sorted(seeds)
    if len(ordered) == 1:
        return f"seed_{ordered[0]}"
    if ordered[-1] - ordered[0] == len(ordered) - 1:
        return f"seeds_{ordered[0]}-{ordered[-1]}"
    return "seeds_" + "+".join(map(str, ordered))


def read_seeds(name: str) -> list[int]:
    numbers = name.partition("_")[2]
    first, dash, last = numbers.partition("-")
    return list(range(int(first), int(last) + 1) if dash else map(int, numbers.split("+")))


@dataclass(frozen=True)
class RunFile:
    scale: str
    problem: str
    explorer: str
    """A method, with its `option` after a hyphen if it has one."""
    seeds: str
    stage: str
    """Such as predictions, metrics, exploration, evaluation_<step>, task_error or trial."""

    @property
    def method(self) -> str:
        return split_explorer(self.explorer)[0]

    @property
    def option(self) -> str:
        """What follows the method: a utility, a task, a strategy, or an option such as mixup."""
        return split_explorer(self.explorer)[1]

    @property
    def kind(self) -> str:
        return self.stage.rstrip("_0123456789")

    @property
    def step(self) -> int:
        return int(self.stage.removeprefix(self.kind).lstrip("_") or 0)

    @property
    def run(self) -> tuple[str, ...]:
        """What the files of one run have in common."""
        return self.scale, self.problem, self.explorer, self.seeds

    def path(self, folder: str) -> str:
        """The file's path in results/<folder>, where the folder is a scale or the reference."""
        root = Path("results", folder, "runs", self.scale if folder == REFERENCE else "")
        return str(root / self.problem / self.explorer / self.seeds / f"{self.stage}.npz")


def reference_files() -> list[RunFile]:
    paths = sorted(REFERENCE_RUNS.glob("*/*/*/*/[!.]*.npz"))
    return [RunFile(*path.with_suffix("").parts[-5:]) for path in paths]
