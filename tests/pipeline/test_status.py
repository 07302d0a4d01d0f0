"""Whether a stored result is current."""

import numpy as np
import pytest
from helpers import ROOT

from lapex import records
from lapex.app.catalogue import make_plan
from lapex.pipeline import code_hash, libraries
from lapex.pipeline.job import RECORDED_PARAMS
from lapex.pipeline.runs import RunFile
from lapex.pipeline.status import Status, status_of
from lapex.support.errors import LapexError

TRAINING = RunFile("laptop", "boston", "map", "seeds_0-9", "predictions")
EXPLORING = RunFile("laptop", "ant_maze", "ensemble-renyi", "seed_0", "exploration")


@pytest.fixture(scope="module")
def plan():
    return make_plan(ROOT, {}, has_gpu=False)


def written(job, folder, **changes):
    header = {name: getattr(job, name)() for name in RECORDED_PARAMS} | changes
    arrays = {"values": np.random.default_rng(0).normal(size=1000)}
    records.write(folder / "run.npz", records.Record("run", header, arrays))
    return folder / "run.npz"


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({}, Status.CURRENT),
        ({"settings": {"problem": "boston"}}, Status.SETTINGS),
        ({"seeds": [0]}, Status.SEEDS),
        ({"code": "other"}, Status.CODE),
        ({"inputs_code": []}, Status.INPUTS_CODE),
    ],
)
def test_each_difference_is_named_and_the_reference_minds_only_settings(
    plan, tmp_path, changes, status
):
    job = plan.job(TRAINING)
    path = written(job, tmp_path, **changes)
    assert status_of(job, path) is status
    in_reference = status if status is Status.SETTINGS else Status.CURRENT
    assert status_of(job, path, settings_only=True) is in_reference


def test_a_header_from_before_a_setting_existed_has_its_default(plan, tmp_path):
    job = plan.job(EXPLORING)
    older = job.settings()
    del older["model"]["anneal"]
    path = written(job, tmp_path, settings=older)
    assert status_of(job, path) is Status.CURRENT
    annealed = {"all_environments": {"exploration": {"model": {"anneal": True}}}}
    assert status_of(make_plan(ROOT, annealed, False).job(EXPLORING), path) is Status.SETTINGS


@pytest.mark.parametrize(
    ("package", "outdated"),
    [
        ("torch", [True, True]),
        ("mujoco", [False, True]),
        ("gymnasium", [False, True]),
        ("scikit-learn", [True, False]),  # it splits the data
        ("snakemake", [False, False]),
    ],
)
def test_a_new_version_reruns_the_jobs_that_compute_with_it(
    plan, tmp_path, monkeypatch, package, outdated
):
    paths = {file: written(plan.job(file), tmp_path / file.stage) for file in (TRAINING, EXPLORING)}
    installed = libraries._version
    monkeypatch.setattr(libraries, "_version", lambda p: "99" if p == package else installed(p))
    monkeypatch.setattr("lapex.pipeline.stage.computing_code", code_hash.computing_code.__wrapped__)
    found = [status_of(plan.job(file), path) for file, path in paths.items()]
    assert found == [Status.LIBRARIES if is_it else Status.CURRENT for is_it in outdated]


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-40], lambda data: data[:5000] + b"?" + data[5001:]],
)
def test_a_torn_file_and_an_altered_array_are_damaged(plan, tmp_path, damage):
    job = plan.job(TRAINING)
    assert status_of(job, tmp_path / "run.npz") is Status.MISSING
    path = written(job, tmp_path)
    path.write_bytes(damage(path.read_bytes()))
    assert status_of(job, path) is Status.DAMAGED


def test_a_later_releases_file_is_not_taken_for_damaged(plan, tmp_path):
    job = plan.job(TRAINING)
    with pytest.raises(LapexError, match="Upgrade lapex"):
        status_of(job, written(job, tmp_path, format_version=99))
