"""What a new study must keep to."""

from dataclasses import replace

import pytest
from helpers import ROOT

from lapex.app.catalogue import CATALOGUE, make_plan
from lapex.pipeline.reference import has_current_settings
from lapex.pipeline.study import Part, Section
from lapex.support.errors import LapexError


def test_no_two_studies_use_the_same_name_for_anything():
    for names in (
        [stage.kind for study in CATALOGUE.studies for stage in study.stages],
        [key for study in CATALOGUE.studies for key in study.config],
        [
            stem
            for study in CATALOGUE.studies
            for section in study.sections
            for stem in section.stems
        ],
        [table.load().SCORES for table in CATALOGUE.tables.values() if table.load().SCORES],
    ):
        assert names and sorted(names) == sorted(set(names))


def test_a_listed_figure_without_a_module_is_named():
    section = Section("new", "New", Part.OURS, shown="figure_3_1 figure_9_9")
    with pytest.raises(LapexError, match=r"regression study has no figure_9_9\.py"):
        replace(CATALOGUE.studies[0], sections=[section])


def test_every_committed_run_has_its_scales_settings(monkeypatch):
    monkeypatch.chdir(ROOT)
    plan = make_plan(ROOT, {"scale": "laptop"}, has_gpu=False)
    files = plan.files_in("reference")
    assert files and [file for file in files if not has_current_settings(plan, file)] == []
