"""Reads the arguments of `fit` that give a column a role: `groups`, `time`, `log` and `as_is`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import torch

from lapex.networks.validation import Folds
from lapex.support.errors import LapexError, unknown
from lapex.user_data import encoding
from lapex.user_data.arrays import as_array, as_pandas, column_names
from lapex.user_data.related_rows import RelatedRows, copies


def take_column(x: Any, given: Any, key: str) -> tuple[Any, pd.Series | None]:
    """Return x and the values that `groups` or `time` gives. A named column is taken out of x."""
    if given is None or given is False:
        return x, None
    if isinstance(given, str):
        if given not in (names := column_names(x) or []):
            if names:
                raise unknown(f"column in {key}=:", given, names)
            raise LapexError(f"x has no column names, so {key}= needs a value for each row.")
        label = x.columns[names.index(given)]
        x, given = x.drop(columns=label), x[label]
    if not isinstance(given := as_pandas(given), pd.Series):
        if (given := as_array(given, key)).ndim != 1:
            raise LapexError(f"{key}= needs one value for each row, and it is {given.shape}.")
        given = pd.Series(given)
    if (gaps := given.isna().to_numpy()).any():
        raise LapexError(f"{key}= has no value in row {gaps.argmax()} (counting from 0).")
    if key == "time" and (given := encoding.as_numbers(given)).dtype.kind != "f":
        raise LapexError("time= needs numbers or dates. Convert text with pandas.to_datetime.")
    return x, given


def only_rows(is_kept: np.ndarray, by_name: dict[str, Any]) -> list[Any]:
    """Keep some rows of each of the named arrays or frames. None stays as it is."""
    kept = []
    for name, values in by_name.items():
        if values is not None:
            is_pandas = isinstance(values, pd.DataFrame | pd.Series | pd.Categorical)
            values = values if is_pandas else as_array(values, name)
            if len(values) != len(is_kept):
                raise LapexError(f"x has {len(is_kept)} rows and {name} has {len(values)}.")
            values = values[is_kept]
        kept.append(values)
    return kept


def target_names(y: Any, count: int) -> list[str]:
    """The names of y's columns. Without any, they are `y`, or `y0`, `y1` and so on."""
    if isinstance(y, pd.Series) and y.name is not None:
        return [str(y.name)]
    return column_names(y) or (["y"] if count == 1 else [f"y{index}" for index in range(count)])


def named_columns(
    given: str | Sequence[str | int], x: Any, targets: list[str], key: str
) -> tuple[list[str], list[bool]]:
    """Return the inputs that `log` or `as_is` names, and whether it names each target.

    The columns of an array x are named by their positions. `y` stands for all the targets.
    """
    names = [str(name) for name in np.ravel(given)]
    inputs = [str(name) for name in pd.DataFrame(x).columns] if names else []
    all_targets = ["y"] if targets else []
    choices = list(dict.fromkeys([*inputs, *targets, *all_targets]))
    for name in names:
        if name not in choices:
            raise unknown(f"column in {key}=:", name, choices)
        if name in inputs and name in targets:
            raise LapexError(f"In {key}=, '{name}' may mean an input or a target. Rename one.")
    means_all = "y" in names and "y" not in inputs + targets
    return [name for name in names if name in inputs], [means_all or t in names for t in targets]


def inner_folds(
    inputs: np.ndarray,
    targets: pd.DataFrame,
    groups: pd.Series | None,
    time: pd.Series | None,
    count: int | None,
    seed: int,
) -> Folds | None:
    """The folds for the recipe's cross-validation, or None if random ones will do."""
    rows = np.arange(len(inputs))
    for key, given in (("groups", groups), ("time", time)):
        if given is not None and len(given) != len(rows):
            raise LapexError(f"x has {len(rows)} rows and {key}= has {len(given)}.")
    if not count:
        return None
    if groups is None:  # rows with different times are different observations
        groups = copies(pd.DataFrame(inputs), targets) if time is None else rows
    if (related := RelatedRows.of(groups, time)).are_independent:
        return None
    if not (splits := related.folds(count, seed)):
        key = "groups" if time is None else "time"
        raise LapexError(f"{key}= needs at least two different values, to hold some rows out.")
    masks = [[np.isin(rows, split[side]) for split in splits] for side in (0, 1)]
    return Folds(*torch.from_numpy(np.array(masks)))
