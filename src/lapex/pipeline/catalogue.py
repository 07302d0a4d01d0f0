"""All the studies together: their configs, stages, tables and figures."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pydantic import create_model

from lapex.pipeline.compute import Compute
from lapex.pipeline.config import Schema
from lapex.pipeline.runs import REFERENCE, RunFile
from lapex.pipeline.study import Item, Study
from lapex.support.settings import Settings


class Catalogue:
    """Shared code asks this, and so never has to know a study by its name."""

    def __init__(self, studies: Iterable[Study]) -> None:
        self.studies = studies = sorted(studies, key=lambda study: study.position)
        self.stages = {stage.kind: stage for study in studies for stage in study.stages}
        self.sections = [section for study in studies for section in study.sections]
        self.tables, self.figures = self._items("tables"), self._items("figures")
        self.videos = [stem for section in self.sections for stem in section.videos]
        self.claim_scores = [name for study in studies for name in study.claim_scores]
        self.own_methods = [name for study in studies for name in study.own_methods]
        self.user_targets = [study.user_target for study in studies if study.user_target]

        fields = {key: section for study in studies for key, section in study.config.items()}
        shared = {key: name for study in studies for key, name in study.shared_sections.items()}
        settings = create_model("Config", __base__=Settings, **fields, compute=Compute)
        self.schema = Schema(settings, shared)
        self.sections_without_effect = {"compute"}
        for study in studies:
            if not study.affects_report:
                self.sections_without_effect.update(study.config)

    def _items(self, folder: str) -> dict[str, Item]:
        return {stem: item for study in self.studies for stem, item in study.items(folder).items()}

    def modules(self, *names: str) -> list[str]:
        """The full names of the studies' modules that have these names, such as `claims`."""
        found = (study.module(name) for study in self.studies for name in names)
        return [module for module in found if module]

    def load(self, name: str) -> list[Any]:
        """The module of this name from each study that has one."""
        return [module for study in self.studies if (module := study.load(name))]

    def resampled_runs(self, files: Sequence[RunFile]) -> list[RunFile]:
        """The runs whose test rows are resampled to judge the claims."""
        return [file for study in self.studies for file in study.resampled_runs(files)]

    def timings(self, files: Sequence[RunFile]) -> list[RunFile]:
        return [file for study in self.studies for file in study.timings(files)]

    def tables_by_scores(self, folder: str = REFERENCE) -> dict[str, Item]:
        """The tables in a report that read runs, by the name of their file of per-seed scores."""
        tables = in_report(self.tables, folder).values()
        return {table.load().SCORES: table for table in tables if table.load().SCORES}


def in_report(items: Mapping[str, Item], folder: str) -> dict[str, Item]:
    """Those of the tables or the figures that the report of results/<folder> has."""
    return {name: item for name, item in items.items() if item.is_in_all or folder == REFERENCE}
