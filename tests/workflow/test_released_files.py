"""What users stored with a released version still opens. `released/store_files.py` made it."""

import shutil
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
import torch
from checkouts import SMOKE
from helpers import ROOT
from torch import nn

import lapex
from lapex import records


@pytest.fixture(params=sorted((ROOT / "tests/released").glob("*.zip")), ids=lambda path: path.stem)
def stored(request, tmp_path):
    """The folder of the `fresh` checkout, with one release's files in it."""
    shutil.unpack_archive(request.param, tmp_path)
    return tmp_path


@pytest.mark.parametrize("task", ["regression", "classification"])
def test_a_saved_model_of_each_method_predicts_what_it_did(stored, task):
    rows, expected = pd.read_csv(stored / "table.csv"), np.load(stored / "models/predictions.npz")
    paths = sorted((stored / "models" / task).iterdir())
    assert len(paths) > 20
    for path in paths:
        for name, values in asdict(lapex.load(path).predict(rows)).items():
            key = f"{task}/{path.stem}/{name}"
            if name == "classes":
                assert values.tolist() == expected[key].tolist()
            else:
                np.testing.assert_allclose(values, expected[key], rtol=1e-3, atol=1e-5, err_msg=key)


def test_models_of_modules_and_updated_ones_predict_and_draw_what_they_did(tmp_path):
    shutil.unpack_archive(ROOT / "tests/released/34def44.zip", tmp_path)
    folder, table = tmp_path / "models/modules", pd.read_csv(tmp_path / "table.csv")
    x, expected = torch.tensor(table[["x", "y"]].to_numpy()), np.load(folder / "predictions.npz")
    module = nn.Sequential(nn.Linear(2, 4), nn.Tanh(), nn.Linear(4, 2))
    paths = sorted(folder.glob("*/*.npz"))
    assert len(paths) == 28
    for path in paths:
        model = lapex.load(path, module=None if path.stem.startswith("own") else module)
        model.save(tmp_path / "again.npz")
        again = lapex.load(tmp_path / "again.npz", module=None if "own" in path.stem else module)
        for opened in (model, again):
            found = asdict(opened.predict(x)) | {"sample": opened.sample(x, 2)}
            for key in (
                key for key in expected if key.startswith(f"{path.parent.name}/{path.stem}/")
            ):
                values = found[key.split("/")[-1]]
                np.testing.assert_allclose(values, expected[key], 1e-3, 1e-5, err_msg=key)
    module[1] = nn.ReLU()
    with pytest.raises(ValueError, match="activations"):
        lapex.load(paths[0], module=module)


def test_every_record_opens_with_all_its_arrays(stored):
    paths = list((stored / "results").rglob("*.npz"))
    assert len(paths) > 10
    for path in paths:
        found, raw = records.read(path).arrays, dict(np.load(path))
        del raw["header"]
        np.testing.assert_equal(found, raw)


def test_the_models_of_a_comparison_predict_what_it_wrote(stored):
    written = pd.read_csv(stored / "results/table/predictions/new/table.csv")
    written = written[written.method != "linear"]  # a baseline has no file
    assert set(written.method) == {"map", "laplace_last"}
    for method, expected in written.groupby("method"):
        model = lapex.load(stored / f"results/table/models/{method}.npz")
        found = model.predict(pd.read_csv(stored / "table.csv")).mean
        np.testing.assert_allclose(found.ravel(), expected["mean"], rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize(
    ("call", "folder"),
    [
        (["compare", *SMOKE, "data=table.csv", "target=y"], "table"),
        (["explore", *SMOKE, "env=Pendulum-v1"], "Pendulum-v1"),
        (["compare", *SMOKE, "data=table.csv", "target=x"], "table_2"),
    ],
)
def test_a_folder_still_belongs_to_its_study_and_to_no_other(stored, fresh, call, folder):
    assert f"It writes results/{folder} and" in fresh.snakemake(*call, "--dry-run")


def test_a_half_finished_checkpoint_is_set_aside_whole_and_its_run_finishes(stored, fresh):
    (checkpoint,) = stored.rglob("*.running.npz")
    before = checkpoint.read_bytes()
    target = "results/smoke/runs/mountain_car/ensemble-renyi/seed_0/exploration.npz"
    assert "is kept as exploration.running.rejected" in fresh.snakemake(target, *SMOKE)
    assert checkpoint.with_suffix(".rejected").read_bytes() == before
    assert not records.read(stored / target).header["diverged"]
