"""What a new study must keep to."""

from dataclasses import replace

import pytest
from helpers import ROOT

from lapex import records
from lapex.errors import LapexError
from lapex.pipeline.study import Section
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


def test_the_references_settings_differ_only_where_the_docs_say_so(monkeypatch):
    monkeypatch.chdir(ROOT)
    plan, differing = make_plan(ROOT, {"scale": "laptop"}, has_gpu=False), set()
    for file in plan.files_in("reference"):
        stored, today = records.read_header(file.path("reference")), plan.job(file).settings()
        keys = stored["settings"].keys() | today.keys()
        differing |= {(file.kind, k) for k in keys if stored["settings"].get(k) != today.get(k)}
    assert differing == {
        ("evaluation", "evaluation"),
        ("trial", "evaluation"),
        ("task_transitions", "planner"),
        ("task_error", "task_transitions"),
        ("calibration", "task_transitions"),
    }
