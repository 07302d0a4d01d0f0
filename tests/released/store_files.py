"""Stores what a user of a release would have on disk, for `test_released_files.py` to open.

Run it once for each release, in a clean clone of that release:

    ./run python path/to/store_files.py path/to/tests/released/COMMIT.zip
"""

import os
import signal
import subprocess
import sys
import time
import zipfile
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import torch

import lapex

TINY = {"hidden": (4, 4), "epochs": 20, "members": 2, "samples": 4, "subnet_size": 12}
SNAKEMAKE = [sys.executable, "-m", "snakemake", "--cores", "1"]
SMOKE = ["--config", "scale=smoke"]


def store_table():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.normal(size=60), "kind": random.choice(["a", "b"], 60)})
    table["y"] = table.x + (table.kind == "a") + random.normal(0, 0.1, 60)
    table.round(3).to_csv("table.csv", index=False)
    return pd.read_csv("table.csv")


def store_models(table):
    """Every method for every task, with what it predicts for the table's rows."""
    x, predictions = table[["x", "kind"]], {}
    targets = {"regression": table.y, "classification": np.where(table.y > 0.5, "high", "low")}
    for task, y in targets.items():
        for method in lapex.methods(task):
            model = lapex.fit(method, x, y, task=task, leapfrog_steps=3, **TINY)
            model.save(f"models/{task}/{method}.npz")
            for name, values in asdict(model.predict(x)).items():
                predictions[f"{task}/{method}/{name}"] = values
    np.savez("models/predictions.npz", **predictions)


def store_module_models(table):
    """Each Laplace method around a module, and one of lapex's own, before and after an update."""
    x, predictions = torch.tensor(table[["x", "y"]].to_numpy()).float(), {}
    targets = {"regression": x.sin(), "classification": (x[:, 1] > 0.5).long()}
    for task, y in targets.items():
        torch.manual_seed(0)
        module = torch.nn.Sequential(torch.nn.Linear(2, 4), torch.nn.Tanh(), torch.nn.Linear(4, 2))
        models = {"own": lapex.fit("laplace_subnet", x[:40], y[:40], task=task, **TINY)}
        for method in lapex.methods():
            if method.startswith("laplace"):
                options = {"method": method, "task": task, "subnet_size": 12}
                models[method] = lapex.from_torch(module, x[:40], y[:40], **options)
        for name, model in models.items():
            for stage in ("fitted", "updated"):
                stem = f"{task}/{name}-{stage}"
                model.save(f"models/modules/{stem}.npz")
                found = asdict(model.predict(x)) | {"sample": model.sample(x, 2)}
                predictions |= {f"{stem}/{key}": values for key, values in found.items()}
                model.update(x[40:], y[40:])
    np.savez("models/modules/predictions.npz", **predictions)


def store_studies():
    compare = ["data=table.csv", "target=y", "predict=table.csv", "methods=map,laplace_last"]
    subprocess.run([*SNAKEMAKE, "compare", *SMOKE, *compare], check=True)
    subprocess.run([*SNAKEMAKE, "explore", *SMOKE, "env=Pendulum-v1"], check=True)


def store_checkpoint():
    """Kill an exploration as soon as it has saved its first checkpoint."""
    target = "results/smoke/runs/mountain_car/ensemble-renyi/seed_0/exploration.npz"
    command = [*SNAKEMAKE, target, *SMOKE, "compute={checkpoint_seconds: 0.05}"]
    process = subprocess.Popen(command, start_new_session=True)
    while not (saved := list(Path("results/smoke").rglob("[!.]*.running.npz"))):
        assert process.poll() is None, "the run ended without a checkpoint"
        time.sleep(0.01)
    os.killpg(process.pid, signal.SIGKILL)
    return saved[0]


if __name__ == "__main__":
    store_models(table := store_table())
    store_module_models(table)
    store_studies()
    paths = [Path("table.csv"), store_checkpoint()]
    for folder in ("models", "results/table", "results/Pendulum-v1"):
        paths += [p for p in Path(folder).rglob("*.*") if p.suffix not in (".log", ".lock")]
    with zipfile.ZipFile(sys.argv[1], "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(paths):
            archive.write(path)
