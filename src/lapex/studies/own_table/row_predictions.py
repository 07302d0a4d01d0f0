"""Turns predictions into a table with one line for each row and target."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtri

from lapex.records import Arrays


def _class_columns(arrays: Arrays, classes: Sequence[str]) -> Arrays:
    names, probabilities = np.array(classes), arrays["probabilities"]
    columns = {"observed": names[arrays["y_test"]]} if "y_test" in arrays else {}
    columns["predicted"] = names[probabilities.argmax(1)]
    return columns | {f"p({name})": p for name, p in zip(names, probabilities.T, strict=True)}


def _regression_columns(arrays: Arrays) -> Arrays:
    mean, half_width = (
        arrays["mean"],
        ndtri(0.975) * np.sqrt(arrays["aleatoric"] + arrays["epistemic"]),
    )
    columns = {"observed": arrays["y_test"]} if "y_test" in arrays else {}
    return columns | {"mean": mean, "low": mean - half_width, "high": mean + half_width}


def row_predictions(
    method: str, targets: list[str], arrays: Arrays, classes: Sequence[str] = ()
) -> pd.DataFrame:
    """`arrays` holds the row numbers in `rows`, the prediction, and `y_test` if that is known."""
    columns = _class_columns(arrays, classes) if classes else _regression_columns(arrays)
    columns |= {name: arrays[name] for name in ("aleatoric", "epistemic")}
    names = {"row": arrays["rows"].repeat(len(targets)), "target": targets * len(arrays["rows"])}
    return pd.DataFrame({"method": method} | names | {k: v.ravel() for k, v in columns.items()})
