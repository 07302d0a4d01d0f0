"""How a table or a figure says which per-run files it reads, so that its target runs only those."""

from collections.abc import Callable, Sequence

from lapex.pipeline.runs import SCALES, RunFile
from lapex.support.registry import BASELINES

Inputs = Callable[[Sequence[RunFile]], list[RunFile]]
"""Picks some files from all those that are planned."""


def no_runs(files: Sequence[RunFile]) -> list[RunFile]:
    return []


def runs_of(problems: Sequence[str], *kinds: str, method: str | None = None) -> Inputs:
    return lambda files: [
        file
        for file in files
        if file.problem in problems and file.kind in kinds and method in (None, file.method)
    ]


def together(*parts: Inputs) -> Inputs:
    return lambda files: [file for part in parts for file in part(files)]


def largest_scale(inputs: Inputs) -> Inputs:
    """The reference may hold several scales. A table lists them all, but a figure shows one."""

    def narrowed(files: Sequence[RunFile]) -> list[RunFile]:
        found = inputs(files)
        scale = min((file.scale for file in found), key=SCALES.index, default=None)
        return [file for file in found if file.scale == scale]

    return narrowed


def one_explorer(inputs: Inputs, preferred: str, last_step: bool = False) -> Inputs:
    """The files of the preferred explorer, or of the most similar one that is planned."""

    def distance(file: RunFile) -> tuple[bool, ...]:
        other_method = not preferred.startswith(f"{file.method}-")
        return file.explorer != preferred, other_method, file.method in BASELINES

    def narrowed(files: Sequence[RunFile]) -> list[RunFile]:
        found = largest_scale(inputs)(files)
        found = [file for file in found if file.explorer == min(found, key=distance).explorer]
        return [f for f in found if not last_step or f.step == max(other.step for other in found)]

    return narrowed
