"""The report's table of departures, against the settings that really differ."""

from helpers import ROOT

from lapex.app.catalogue import CATALOGUE, make_plan
from lapex.report import departures, page_inputs
from lapex.studies.exploration.departures import describe

PLAN = make_plan(ROOT, {"scale": "laptop"}, has_gpu=False)
THESIS = PLAN.load_config("thesis")


def test_the_thesis_scale_has_no_departure():
    assert departures.in_words(CATALOGUE, THESIS, THESIS) == []


def test_a_row_names_the_environments_only_where_they_differ():
    changes = {
        "all_environments": {"exploration": {"model": {"members": 7}}},
        "environments": {"ant_maze": {"exploration": {"model": {"hidden": [9, 9]}}}},
    }
    assert departures.in_words(CATALOGUE, THESIS, PLAN.load_config("thesis", changes)) == [
        (
            "The model",
            "4 layers of 512",
            "MountainCar and HalfCheetah: 4 layers of 512\nAntMaze: 2 layers of 9",
        ),
        ("Members of the ensemble", "32", "7"),
    ]


def test_each_of_the_ablations_changes_shows_in_the_table():
    """Those are the departures that are in question, so the table mustn't hide one."""
    for change in THESIS.ablation.changes.values():
        laptop = PLAN.load_config("laptop")
        maze = laptop.environments["ant_maze"]
        start = maze.changed(exploration=THESIS.ablation.start.exploration.model_dump())
        before, after = (
            describe(laptop.model_copy(update={"environments": {"ant_maze": settings}}))
            for settings in (start, start.changed(exploration=change["exploration"]))
        )
        assert before != after


def test_a_calls_overrides_are_listed_by_key():
    options = {"scale": "laptop", "regression": {"estimator": {"epochs": 7}}}
    plan = make_plan(ROOT, options, has_gpu=False)
    assert page_inputs.context(plan, "laptop")["overrides"] == [
        ("regression.estimator.epochs", "500", "7")
    ]
