"""What a new study must keep to."""

from dataclasses import replace

import pytest
from helpers import ROOT

from lapex.errors import LapexError
from lapex.pipeline.study import Section
from lapex.workflow import report_inputs
from lapex.workflow.catalogue import STUDIES, TABLES, make_plan


def test_no_two_studies_use_the_same_name_for_anything():
    for names in (
        [stage.kind for study in STUDIES for stage in study.stages],
        [key for study in STUDIES for key in study.config],
        [stem for study in STUDIES for section in study.sections for stem in section.stems],
        [table.load().SCORES for table in TABLES.values() if table.load().SCORES],
    ):
        assert names and sorted(names) == sorted(set(names))


def test_a_listed_figure_without_a_module_is_named():
    with pytest.raises(LapexError, match=r"regression study has no figure_9_9\.py"):
        replace(STUDIES[0], sections=[Section("new", "New", "figure_3_1 figure_9_9")])


def test_the_references_runs_are_current(monkeypatch):
    monkeypatch.chdir(ROOT)
    outdated = report_inputs.outdated_rows(make_plan(ROOT, {}, has_gpu=False), "reference")
    assert outdated == {}
