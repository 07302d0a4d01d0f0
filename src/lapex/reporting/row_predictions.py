"""Predictions as a table with a line for each row and target."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from lapex.records import Arrays


def row_predictions(method: str, targets: list[str], arrays: Arrays) -> pd.DataFrame:
    """`arrays` has the `rows` (n,), the moments (n, k), and `y_test` if the truth is known."""
    mean, reach = arrays["mean"], ndtri(0.975) * np.sqrt(arrays["aleatoric"] + arrays["epistemic"])
    columns = {"observed": arrays["y_test"]} if "y_test" in arrays else {}
    columns |= {"mean": mean, "low": mean - reach, "high": mean + reach}
    columns |= {name: arrays[name] for name in ("aleatoric", "epistemic")}
    names = {"row": arrays["rows"].repeat(len(targets)), "target": targets * len(mean)}
    return pd.DataFrame({"method": method} | names | {k: v.ravel() for k, v in columns.items()})
