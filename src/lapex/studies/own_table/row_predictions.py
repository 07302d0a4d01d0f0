"""Turns predictions into a table with one line for each method, row and target."""

import numpy as np
import pandas as pd

from lapex.records import Arrays, Header, Record
from lapex.studies.own_table.scores import gather, intervals, kind_of
from lapex.studies.own_table.verdict import Ranking


def _class_columns(arrays: Arrays, classes: list[str]) -> Arrays:
    names, probabilities = np.array(classes), arrays["probabilities"]
    columns = {"observed": names[arrays["y_test"]]} if "y_test" in arrays else {}
    columns["predicted"] = names[probabilities.argmax(1)]
    return columns | {f"p({name})": p for name, p in zip(names, probabilities.T, strict=True)}


def _regression_columns(arrays: Arrays, is_logged: list[bool]) -> Arrays:
    low, high = intervals(arrays, is_logged)
    columns = {"observed": arrays["y_test"]} if "y_test" in arrays else {}
    return columns | {"mean": arrays["mean"], "low": low, "high": high}


def row_predictions(method: str, arrays: Arrays, header: Header) -> pd.DataFrame:
    """`arrays` holds the row numbers in `rows`, the prediction, and `y_test` if that is known.

    `header` is that of any run of the comparison.
    """
    targets, classes, is_logged = header["targets"], header["classes"], header["logged"]
    columns = _class_columns(arrays, classes) if classes else _regression_columns(arrays, is_logged)
    columns |= {name: arrays[name] for name in ("aleatoric", "epistemic")}
    names = {"row": arrays["rows"].repeat(len(targets)), "target": targets * len(arrays["rows"])}
    return pd.DataFrame({"method": method} | names | {k: v.ravel() for k, v in columns.items()})


def with_verdicts(parts: list[pd.DataFrame], runs: list[Record]) -> pd.DataFrame:
    """Join the methods' predictions. A last column marks the best method and those tied with it."""
    rows = pd.concat(parts) if parts else pd.DataFrame(columns=["method", "row", "target"])
    marks = {
        (target, method): mark
        for target, scores in gather(runs).groupby("problem")
        for method, mark in Ranking.of(scores, runs[0].header["test_share"]).marks().items()
    }
    keys = zip(rows.target, rows.method, strict=True)
    return rows.assign(verdict=[marks.get(key, "") for key in keys])


def held_out_predictions(runs: list[Record]) -> pd.DataFrame:
    """Each method's prediction for each test row of each split."""
    parts = []
    for run in runs:
        header, gaps = run.header, run.header["settings"]["gaps"]
        for seed in filter(run.group, header["seeds"]):
            split = f"gap in {gaps[seed]}" if gaps else f"{kind_of(run)} {seed}"
            rows = row_predictions(header["method"], run.group(seed), header)
            parts.append(rows.sort_values("row", kind="stable").assign(split=split))
    return with_verdicts(parts, runs)
