"""The jobs of one call: which files it consists of, and what they cost."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from lapex.durations import in_words
from lapex.errors import LapexError
from lapex.pipeline.call import Call
from lapex.pipeline.costs import Rates
from lapex.pipeline.inputs import Inputs
from lapex.pipeline.runs import REFERENCE, SCALES, RunFile, reference_files
from lapex.pipeline.selection import Selection
from lapex.pipeline.stage import Stage
from lapex.pipeline.study import Study
from lapex.settings.base import Settings


class Plan(Call):
    def __init__(
        self,
        checkout: Path,
        options: Mapping[str, Any],
        has_gpu: bool,
        is_main: bool,
        config_type: type[Settings],
        studies: Sequence[Study],
    ) -> None:
        targets = [study.user_target for study in studies if study.user_target]
        super().__init__(checkout, options, has_gpu, is_main, config_type, targets)
        self.studies = studies
        self.stages = {stage.kind: stage for study in studies for stage in study.stages}
        # In a study of the user's own problem, methods= and the like narrow only that study.
        self.files = self.grid(Selection() if self.user_target else self.selection)

    def job(self, file: RunFile) -> Stage:
        return self.stages[file.kind](self, file)

    def selected(self, files: Iterable[RunFile]) -> list[RunFile]:
        return [file for file in files if self.job(file).is_selected(self.selection)]

    def grid(self, selection: Selection, for_reference: bool = False) -> list[RunFile]:
        """The selected per-run files of every study."""
        grids = [(for_reference and study.reference_grid) or study.grid for study in self.studies]
        jobs = [self.job(file) for grid in grids if grid for file in grid(self, selection)]
        jobs = [job for job in jobs if job.is_selected(selection)]
        jobs += [source for job in jobs for source in job.sources() if source.is_shared]
        files = list(dict.fromkeys(job.file for job in jobs))
        selection.check_nothing_is_unused(files, self.scale)
        return files

    def files_in(self, folder: str) -> list[RunFile]:
        """The per-run files behind results/<folder>, which is this scale or the reference."""
        return self._reference_files if folder == REFERENCE else self.files

    @cached_property
    def _reference_files(self) -> list[RunFile]:
        return self.selected(reference_files())

    def paths(self, folder: str, inputs: Inputs) -> list[str]:
        """The paths of the files that a table or a figure reads."""
        return [file.path(folder) for file in inputs(self.files_in(folder))]

    def in_all(self, files: Sequence[RunFile]) -> list[RunFile]:
        return [file for file in files if self.stages[file.kind].is_in_all]

    def plans_of(self, folder: str) -> dict[str, "Plan"]:
        """For each scale that has runs in results/<folder>, the plan that they should follow."""
        if folder != REFERENCE:
            return {self.scale: self}
        present = {file.scale for file in reference_files()} or {"thesis"}
        return {
            scale: Plan(
                self.checkout, {"scale": scale}, False, True, self.config_type, self.studies
            )
            for scale in SCALES
            if scale in present
        }

    def check_thesis_target(self, target: str) -> None:
        """Raise an error if `methods=` names a method that no study of the thesis runs."""
        kinds = {stage.kind for s in self.studies if s.is_in_thesis for stage in s.stages}
        methods = {file.method for file in self.files if file.kind in kinds}
        for method in () if self.user_target else set(self.selection.methods) - methods:
            raise LapexError(
                f"methods={method} leaves nothing to run for {target}: only `survey` has it. The "
                "thesis's grid is set by regression.methods and environments.<name>.explorers."
            )

    def gpu_seconds(self, rates: Rates) -> int:
        """The time of all the jobs that use a GPU, one after another."""
        jobs = map(self.job, self.in_all(self.files))
        return sum(round(job.seconds(rates)) for job in jobs if job.uses_gpu())

    def announcement(self) -> str:
        """Says the scale, why it was chosen, what all of it costs, and how to change it."""
        reason = "a CUDA device is available" if self.has_gpu else "no CUDA device is in use"
        on_gpu = self.gpu_seconds(self.gpu_rates) if self.uses_gpu else 0
        jobs = map(self.job, self.in_all(self.files))
        on_cpu = sum(job.expected_seconds() for job in jobs if not job.uses_gpu())
        cost, assumed = f"{in_words(on_cpu)} of one core", self.cpu_rates.source
        if on_gpu:
            cost = f"{in_words(on_gpu)} of one GPU and {cost}"
            assumed += f", and {self.gpu_rates.source}"
        runs = sum(file.kind == "exploration" for file in self.files)
        lines = [
            f"Scale: {self.scale}" + ("." if "scale" in self.options else f", because {reason}."),
            f"Cost of every table and figure, with {runs} exploration runs: about {cost}.",
            f"That assumes {assumed}.",
            "To change it: --config scale=smoke, laptop or thesis. To narrow it: name a table "
            "or figure, or add envs=, methods=, utilities= or seeds=.",
        ]
        if self.scale == "smoke":
            lines.insert(1, "A smoke run only checks the workflow. Its numbers mean nothing.")
        return "\n".join(lines)
