"""The jobs of `compare` that fit and predict."""

import time
import warnings
from dataclasses import asdict

import numpy as np
import pandas as pd

from lapex import records
from lapex.api import Model, fit, load
from lapex.datasets import splits
from lapex.errors import Diverged, LapexError
from lapex.jobs import hardware
from lapex.jobs.harness import Job, log
from lapex.jobs.progress import Progress
from lapex.jobs.provenance import Provenance
from lapex.loops import Loops
from lapex.reporting.row_predictions import row_predictions
from lapex.reporting.user_text import write_csv
from lapex.user_data import new_rows, stored_table
from lapex.user_data.options import TableOptions
from lapex.user_data.user_table import classes_of


def _fit(job: Job, x: pd.DataFrame, y: pd.DataFrame, seed: int) -> Model:
    settings = job.params.settings
    target = y.iloc[:, 0] if y.shape[1] == 1 else y
    return fit(settings["method"], x, target, seed=seed, fill_gaps=True, **settings["estimator"])


def _moments(model: Model, x: pd.DataFrame) -> records.Arrays:
    """Each (rows, k), or for a classifier (rows, classes) and (rows, 1)."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of unseen text
        prediction = asdict(model.predict(x))
    return {key: v.reshape(len(x), -1) for key, v in prediction.items() if key != "classes"}


def cross_validate(job: Job) -> None:
    hardware.use_cpu(job.threads)
    provenance, progress = Provenance(job), Progress(job.resources.expected_s)
    x, y = stored_table.read(job.input[0])
    seeds, gaps = job.params.seeds, job.params.settings["gaps"]
    if gaps:
        chosen = [splits.gap_split(x[name].to_numpy(float)) for name in gaps]
    else:
        chosen = splits.standard_splits(len(x), max(seeds) + 1)
    arrays: records.Arrays = {}
    diverged, diagnostics, classes = [], {}, classes_of(y)
    truth = y.iloc[:, 0].cat.codes.to_numpy()[:, None] if classes else y.to_numpy()
    loops = Loops(lambda: progress.report(loops))
    for seed in (seeds[index] for index in loops.range("splits", len(seeds))):
        (train, test), started = chosen[seed], time.perf_counter()
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):  # scores tell
                model = _fit(job, x.iloc[train], y.iloc[train], seed)
        except Diverged as error:
            diverged.append({"seed": seed, "step": None, "reason": str(error)})
            continue
        fitted, moments = time.perf_counter(), _moments(model, x.iloc[test])
        seconds = np.array([fitted - started, time.perf_counter() - fitted])
        known = {"rows": y.index.to_numpy()[test], "y_test": truth[test], "seconds": seconds}
        arrays |= records.grouped(seed, known | moments)
        diagnostics[seed] = model.diagnostics
    table = {"targets": list(y), "classes": classes, "shape": x.shape}
    header = provenance.header("", 0, diverged=diverged, diagnostics=diagnostics, **table)
    records.write(job.output[0], records.Record("comparison", header, arrays))


def fit_all_rows(job: Job) -> None:
    hardware.use_cpu(job.threads)
    x, y = stored_table.read(job.input[0])
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as doubts:
        model = _fit(job, x, y, seed=0)
    for doubt in doubts:
        log.warning("On all the rows, %s", doubt.message)
    model.save(job.output[0])
    before, after = (_moments(each, x[:100]) for each in (model, load(job.output[0])))
    if not all(np.allclose(before[key], after[key], rtol=1e-3, atol=0) for key in before):
        raise LapexError(
            f"{job.wildcards.method} predicts differently once saved and loaded. List all that "
            "its `fit` learns in the class's `saved`."
        )


def predict_rows(job: Job) -> None:
    hardware.use_cpu(job.threads)
    x, y = stored_table.read(job.input.table)
    options = TableOptions.parse(job.params.options)
    rows, _ = new_rows.read(**job.params.new_rows, options=options, features=x)
    remarks, parts = new_rows.remarks(rows, x), []
    for method, path in zip(job.params.methods, job.input.models, strict=True):
        moments = _moments(load(path), rows) | {"rows": rows.index.to_numpy()}
        part = row_predictions(method, list(y), moments, classes_of(y))
        parts.append(part.assign(note=part.row.map(remarks)))
    if count := (remarks != "").sum():
        log.warning("Rows with a gap or an unseen value, which the `note` column names: %d.", count)
    write_csv(job.output[0], pd.concat(parts))
