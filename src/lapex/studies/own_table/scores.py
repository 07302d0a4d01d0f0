"""The per-split scores of `compare`."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import ndtri

from lapex.metrics import log_normal
from lapex.metrics.classification import class_scores
from lapex.records import Arrays, Record
from lapex.report import scores as per_seed
from lapex.report.scores import Score

SUFFIXES = {"random": "", "gap": "_gap"}
"""For each part of a comparison, the ending of its metrics' names. `random` is the main splits."""
SPLIT_NAMES = {
    "random": "random splits",
    "groups": "new groups",
    "time": "later rows",
    "groups_and_time": "later rows of new groups",
    "test": "the test file",
    "gap": "gap splits",
}


def kind_of(run: Record) -> str:
    """The run's key in `SPLIT_NAMES`."""
    settings = run.header["settings"]
    return "gap" if settings["gaps"] else settings["splitting"]


def intervals(arrays: Arrays, is_logged: list[bool]) -> tuple[np.ndarray, np.ndarray]:
    """The ends (rows, targets) of the central 95% intervals."""
    variance = arrays["aleatoric"] + arrays["epistemic"]
    return log_normal.interval(arrays["mean"], variance, np.array(is_logged), ndtri(0.975))


def _quality(saved: Arrays, column: int, is_logged: list[bool]) -> dict[str, float]:
    if "probabilities" in saved:
        return class_scores(saved["y_test"][:, 0], saved["probabilities"])
    y, mean = saved["y_test"][:, column], saved["mean"][:, column]
    variance = (saved["aleatoric"] + saved["epistemic"])[:, column]
    return log_normal.target_scores(y, mean, variance, is_logged[column])


def _scores(run: Record) -> Iterator[Score]:
    """A run's scores, with the name of each target in the `problem` column."""
    header, suffix = run.header, SUFFIXES[run.header["settings"]["part"]]
    for column, target in enumerate(header["targets"]):
        yield from per_seed.divergences(run, target)
        for seed in header["seeds"]:
            if saved := run.group(seed):
                found = _quality(saved, column, header["logged"])
                found |= header["diagnostics"].get(str(seed), {})
                found["fit_seconds"], found["predict_seconds"] = saved["seconds"]
                yield from (Score(seed, k + suffix, v, problem=target) for k, v in found.items())


def gather(runs: list[Record]) -> pd.DataFrame:
    return per_seed.gather(runs, _scores)
