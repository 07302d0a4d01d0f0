"""What a new study must keep to."""

from dataclasses import replace

import pytest
from helpers import ROOT

from lapex import records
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


def test_the_references_settings_differ_only_where_the_docs_say_so(monkeypatch):
    monkeypatch.chdir(ROOT)
    plan, differing = make_plan(ROOT, {"scale": "laptop"}, has_gpu=False), set()
    for file in plan.files_in("reference"):
        if not has_current_settings(plan, file):
            job = plan.job(file)
            stored = job.spec().from_stored(records.read_header(file.path("reference"))["settings"])
            differing |= {
                (file.kind, key) for key, value in job.spec() if getattr(stored, key) != value
            }
    scorings = ("evaluation", "trial", "task_error", "calibration")
    assert differing == {
        ("exploration", "model"),
        ("calibration", "model"),
        *((kind, "exploration") for kind in scorings),
        ("evaluation", "evaluation"),
        ("trial", "evaluation"),
        ("task_transitions", "planner"),
        ("task_error", "task_transitions"),
        ("calibration", "task_transitions"),
    }
