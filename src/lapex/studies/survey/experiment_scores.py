"""Reduces the arrays of the survey's experiments to the scores that Tables S.6 and S.7 list.

An experiment's name stands in the column `problem`.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd

from lapex.records import Arrays, Record
from lapex.report import scores, statistics
from lapex.report.scores import Score
from lapex.studies.survey.settings import TEST_SHARES

SIZES = ("small", "medium", "large")
NARROW = 16
"""The narrowest width of the experiment `width` that fits the digits well."""
Rows = Iterator[tuple[str, str, str, float]]
"""One seed's scores, each as a method, an option, a metric and a value."""


def _series(arrays: Arrays, prefix: str) -> dict[str, np.ndarray]:
    return {
        name.removeprefix(f"{prefix}."): values
        for name, values in arrays.items()
        if name.startswith(f"{prefix}.")
    }


def _diversity(arrays: Arrays) -> Rows:
    """Compares the later half of each run's checkpoints, since the first ones still learn."""
    count, runs = len(arrays["cosine"]), int(arrays["runs"])
    run, place = np.divmod(np.arange(count), count // runs)
    is_late = place >= count // runs / 2
    pairs = np.triu(np.outer(is_late, is_late), 1)
    is_same_run = np.equal.outer(run, run)
    for row, kept in (("within_runs", is_same_run), ("across_runs", ~is_same_run)):
        for metric in ("cosine", "disagreement"):
            yield row, "", metric, arrays[metric][pairs & kept].mean()


def _ensemble_size(arrays: Arrays) -> Rows:
    for metric in ("accuracy", "nll"):
        for method, by_size in _series(arrays, metric).items():
            yield method, "", f"{metric}_of_one", by_size[0]
            yield method, "", f"{metric}_of_all", by_size[-1]


def _connectivity(arrays: Arrays) -> Rows:
    for path, accuracies in _series(arrays, "accuracy").items():
        yield path, "", "accuracy_at_ends", accuracies[[0, -1]].mean()
        yield path, "", "accuracy_at_worst", accuracies.min()


def _width(arrays: Arrays) -> Rows:
    for method, by_width in _series(arrays, "true.ece").items():
        yield method, "", "ece_narrow", by_width[arrays["widths"] == NARROW].item()
        yield method, "", "ece_widest", by_width[-1]
        for metric in ("accuracy", "nll"):
            yield method, "", f"{metric}_corrupted", arrays[f"corrupted.{metric}.{method}"][-1]


def _blends(arrays: Arrays) -> Rows:
    yield "softmax_entropy", "", "auroc", arrays["auroc.aleatoric"].item()
    yield "feature_density", "", "auroc", arrays["auroc.epistemic"].item()


def _architectures(arrays: Arrays) -> Rows:
    """A metric is named `<metric>.<method>`, such as `ece_noise.laplace_last`, or `weights`."""
    for name, by_size in arrays.items():
        architecture, *method_and_metric = name.split(".")
        for size, value in zip(SIZES, by_size, strict=True):
            yield architecture, size, ".".join(reversed(method_and_metric)), value


REDUCTIONS: dict[str, Callable[[Arrays], Rows]] = {
    "diversity": _diversity,
    "ensemble_size": _ensemble_size,
    "connectivity": _connectivity,
    "width": _width,
    "blends": _blends,
    "architectures": _architectures,
}


def _scores_of(run: Record) -> Iterator[Score]:
    name = run.header["method"]
    for seed in run.header["seeds"]:
        if arrays := run.group(seed):
            for method, option, metric, value in REDUCTIONS[name](arrays):
                yield Score(seed, metric, float(value), None, name, method, option)


def gather(runs: Sequence[Record]) -> pd.DataFrame:
    """A seed that diverged is noted in each of the experiment's rows, since they all lack it."""
    found = scores.gather(runs, _scores_of)
    rows = found[["scale", "problem", "method", "utility"]].drop_duplicates()
    events = scores.gather(runs, lambda run: scores.divergences(run, run.header["method"]))
    return pd.concat([found, rows.merge(events.drop(columns=["method", "utility"]))])


def summarise(per_seed: pd.DataFrame) -> pd.DataFrame:
    return statistics.summarise(per_seed, TEST_SHARES["digits"])
