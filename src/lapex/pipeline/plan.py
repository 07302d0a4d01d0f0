"""The jobs of one call: the per-run files that it consists of."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from lapex.pipeline.call import Call
from lapex.pipeline.catalogue import Catalogue
from lapex.pipeline.inputs import Inputs
from lapex.pipeline.runs import REFERENCE, SCALES, RunFile, reference_files
from lapex.pipeline.selection import Selection
from lapex.pipeline.stage import Stage
from lapex.pipeline.study import Study
from lapex.support.errors import LapexError


class Plan(Call):
    def __init__(
        self,
        checkout: Path,
        options: Mapping[str, Any],
        has_gpu: bool,
        is_main: bool,
        catalogue: Catalogue,
    ) -> None:
        super().__init__(checkout, options, has_gpu, is_main, catalogue)
        # In a study of the user's own problem, methods= and the like narrow only that study.
        self.files = self.grid(Selection() if self.user_target else self.selection)

    def job(self, file: RunFile) -> Stage:
        return self.catalogue.stages[file.kind](self, file)

    def selected(self, files: Iterable[RunFile]) -> list[RunFile]:
        return [file for file in files if self.job(file).is_selected(self.selection)]

    def grid(self, selection: Selection, for_reference: bool = False) -> list[RunFile]:
        """The selected per-run files of every study."""
        studies = self.catalogue.studies
        grids = [(for_reference and study.reference_grid) or study.grid for study in studies]
        jobs = [self.job(file) for grid in grids if grid for file in grid(self, selection)]
        jobs = [job for job in jobs if job.is_selected(selection)]
        jobs += [source for job in jobs for source in job.sources() if source.is_shared]
        files = list(dict.fromkeys(job.file for job in jobs))
        if unused := selection.unused(files):
            raise LapexError(
                f"{unused[0]} leaves nothing to run: at scale {self.scale}, no run has it together "
                f"with the rest of the selection. {_what_sets_the_grid(studies)}"
            )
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
        return [file for file in files if self.catalogue.stages[file.kind].is_in_all]

    def plans_of(self, folder: str) -> dict[str, "Plan"]:
        """For each scale that has runs in results/<folder>, the plan that they should follow."""
        return self._reference_plans if folder == REFERENCE else {self.scale: self}

    @cached_property
    def _reference_plans(self) -> dict[str, "Plan"]:
        present = {file.scale for file in reference_files()} or {"thesis"}
        return {
            scale: Plan(self.checkout, {"scale": scale}, False, True, self.catalogue)
            for scale in SCALES
            if scale in present
        }

    def check_thesis_target(self, target: str) -> None:
        """Raise an error if `methods=` names a method that no study of the thesis runs."""
        studies = [study for study in self.catalogue.studies if study.is_in_thesis]
        kinds = {stage.kind for study in studies for stage in study.stages}
        methods = {file.method for file in self.files if file.kind in kinds}
        others = [method for method in self.selection.methods if method not in methods]
        if others and not self.user_target:
            raise LapexError(
                f"methods={others[0]} leaves nothing to run for {target}: the thesis doesn't have "
                f"it. {_what_sets_the_grid(studies)}"
            )


def _what_sets_the_grid(studies: Sequence[Study]) -> str:
    return f"The grid is set by {', '.join(key for study in studies for key in study.grid_keys)}."
