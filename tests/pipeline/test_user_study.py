from pathlib import Path

import pytest
from helpers import ROOT

from lapex.app.catalogue import make_plan
from lapex.support.errors import LapexError


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def comparison(path, power=2, columns=2, **config):
    Path(path).parent.mkdir(exist_ok=True)
    lines = [[row**power, *[row % 7] * columns] for row in range(40)]
    names = ["y", *(f"x{index}" for index in range(columns))]
    Path(path).write_text("\n".join(",".join(map(str, line)) for line in [names, *lines]))
    config = {"data": path, "target": "y"} | config
    study = make_plan(ROOT, config, has_gpu=False).user_study
    study.claim()
    return study


def test_one_study_never_takes_anothers_folder():
    assert comparison("a/data.csv").name == "data"
    assert comparison("b/data.csv", power=3).name == "data_2"
    assert comparison("a/data.csv", target="x0").name == "data_3"
    assert comparison("a/data.csv", scale="smoke").name == "data_4"
    assert comparison("b/data.csv", power=4).name == "data_2"  # the same file, edited
    assert comparison("copy/data.csv").name == "data_5"
    assert comparison("Reference.csv").name == "Reference_2"
    assert comparison("$(a b); {c}.csv").name == "a_b_c"
    Path("report/notes").mkdir(parents=True)
    assert comparison("notes.csv").name == "notes_2"


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"name": "data"}, r"belongs to the laptop-scale study of y in a/data\.csv"),
        ({"name": "reference"}, "belongs to the thesis's reproduction"),
        ({"name": "../up"}, "Try name=up"),
        ({"env": "Pendulum-v1"}, "Run one at a time"),
        ({"methods": "random"}, "Unknown method 'random'"),
        ({"splits": "0"}, "'splits'"),
        ({"predict": "none.csv"}, r"none\.csv: there is no such file"),
    ],
)
def test_mistakes_stop_the_plan(config, message):
    comparison("a/data.csv")
    with pytest.raises(LapexError, match=message):
        comparison("other.csv", power=3, **config)


def test_a_wide_table_gets_kronecker_curvature_and_a_note():
    assert comparison("narrow.csv").estimator("laplace_full").curvature == "full"
    wide = comparison("wide.csv", columns=200)
    assert wide.estimator("laplace_full").curvature == "kronecker"
    assert "laplace_full has Kronecker" in wide.announcement()


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({}, "ensemble-renyi laplace_subnet-entropy laplace_last-information_planned correlated"),
        ({"methods": "ensemble,dropout,random"}, "ensemble-renyi dropout-entropy"),
        (
            {"methods": "dropout,laplace_last", "utilities": "renyi,variance"},
            "dropout-renyi dropout-variance laplace_last-variance",
        ),
    ],
)
def test_the_explorers_follow_methods_and_utilities(config, expected):
    config |= {"env": "Pendulum-v1"}
    study = make_plan(ROOT, config, has_gpu=False).user_study
    assert study.explorers == (*expected.split(), "random")


def test_files_that_the_call_didnt_make_are_listed_and_kept():
    study = comparison("data.csv")
    current, old = "results/data/models/map.npz", "results/data/models/dropout.npz"
    for path in map(Path, [current, old, "results/data/logs/dropout/final.log"]):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    listing = Path("results/data/left_over.txt")
    assert study.flag_left_over([current]) == [old] == listing.read_text().splitlines()[1:]
    assert Path(old).exists()
    assert study.flag_left_over([current, old]) == [] and not listing.exists()
