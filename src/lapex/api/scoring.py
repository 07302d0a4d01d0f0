"""`lapex.score` and `lapex.plot_calibration`, for lapex's predictions and for anyone else's."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from lapex.api.headers import IGNORED_LABEL
from lapex.api.predictions import (
    ClassPrediction,
    LogNormalPrediction,
    ModuleClassPrediction,
    MultilabelPrediction,
    Prediction,
)
from lapex.metrics import log_normal
from lapex.metrics.classification import class_scores, reliability
from lapex.metrics.intervals import LEVELS, coverage
from lapex.support.errors import LapexError
from lapex.user_data.arrays import (
    as_array,
    as_pandas,
    as_rows,
    as_targets,
    class_positions,
    column_names,
    select_targets,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class _Classes(NamedTuple):
    y: np.ndarray
    """Each row's position among the classes."""
    probabilities: np.ndarray


class _Target(NamedTuple):
    y: np.ndarray
    mean: np.ndarray
    variance: np.ndarray
    is_logged: bool


def score(prediction: Any, y: Any) -> dict[str, Any]:
    """The metrics of `compare`, by name. With several numeric targets, each metric is an array.

    `prediction` is what `Model.predict` returns, an array of probabilities, or a pair of arrays
    with the means and the variances.
    """
    found = _matched(prediction, y)
    if isinstance(found, _Classes):
        return class_scores(*found)
    by_target = [log_normal.target_scores(*target) for target in found]
    if len(by_target) == 1:
        return by_target[0]
    return {metric: np.array([one[metric] for one in by_target]) for metric in by_target[0]}


def plot_calibration(prediction: Any, y: Any, ax: "Axes | None" = None) -> "Figure":
    """Draw the figure of `compare`, in which a calibrated prediction follows the diagonal.

    `prediction` is as in `score`, or a mapping from names to several such predictions.
    """
    from matplotlib import pyplot  # it takes a second to import

    named = prediction if isinstance(prediction, Mapping) else {"": prediction}
    matched = {name: _matched(one, y) for name, one in named.items()}
    axes = ax or pyplot.subplots(figsize=(4.5, 4.2), layout="constrained")[1]
    axes.plot([0, 100], [0, 100], ":", color="#222222", linewidth=1)
    lines = []
    for found in matched.values():
        if isinstance(found, _Classes):
            table = reliability(*found)
            rows, confidence, correct = table[:, table[0] > 0]
            lines += axes.plot(100 * confidence / rows, 100 * correct / rows, "o-", markersize=3)
            axes.set(xlabel="Confidence, %", ylabel="Accuracy, %")
        else:
            inside = np.mean([_coverages(target) for target in found], 0)
            lines += axes.plot(100 * LEVELS, 100 * inside)
            axes.set(xlabel="Nominal level, %", ylabel="Rows inside, %")
    if isinstance(prediction, Mapping):
        for text in axes.legend(lines, map(str, matched)).get_texts():
            text.set_parse_math(False)
    return axes.get_figure(root=True)  # type: ignore[return-value]


def _coverages(target: _Target) -> np.ndarray:
    if not target.is_logged:
        return coverage(target.y, target.mean, target.variance, LEVELS)
    gaussian = log_normal.as_gaussian(target.mean, target.variance, np.array(True))
    return coverage(np.log(target.y), *gaussian, LEVELS)


def _matched(prediction: Any, y: Any) -> _Classes | list[_Target]:
    if isinstance(prediction, tuple) and len(prediction) == 2:
        y = select_targets(as_pandas(y), column_names(as_pandas(prediction[0])))
        prediction = _from_moments(*prediction)
    elif len(getattr(prediction, "shape", ())) > 2:
        prediction = _at_positions(as_rows(prediction, "The prediction"), y)
    if isinstance(prediction, Prediction | MultilabelPrediction):
        y = select_targets(as_pandas(y), prediction.target_names)
    if isinstance(prediction, Prediction):
        found: Any = _targets(prediction, y)
    elif isinstance(prediction, MultilabelPrediction):
        found = _labels(prediction.probabilities, y)
    elif isinstance(prediction, ModuleClassPrediction):
        targets = prediction.targets(y).reshape(-1, len(prediction.classes))
        probabilities = np.moveaxis(prediction.probabilities, prediction.class_axis, -1)
        is_counted = targets.any(1)
        found = _Classes(
            _hard(targets[is_counted]), probabilities.reshape(targets.shape)[is_counted]
        )
    elif isinstance(prediction, ClassPrediction):
        positions = class_positions(y, len(prediction.probabilities), prediction.classes.tolist())
        found = _Classes(positions, prediction.probabilities)
    else:
        found = _from_probabilities(as_pandas(prediction), y)
    if not len(found.y if isinstance(found, _Classes) else found[0].y):
        raise LapexError("There are no rows to score.")
    return found


def _from_moments(means: Any, variances: Any) -> Prediction:
    mean = as_rows(as_pandas(means), "The mean")
    given = as_array(as_pandas(variances), "The variance")
    variance = as_rows(np.full(mean.shape, given) if given.size == 1 else given, "The variance")
    if variance.size != mean.size or len(variance) != len(mean):
        raise LapexError(f"The means have the shape {mean.shape}, and the variances {given.shape}.")
    if (variance <= 0).any():
        raise LapexError("The variances must be positive.")
    return Prediction(mean, variance.reshape(mean.shape), np.zeros_like(mean))


def _at_positions(probabilities: np.ndarray, y: Any) -> Any:
    """Plain probabilities for each pixel or token, with the classes on the second axis or last."""
    for axis in (1, -1):
        if np.allclose(probabilities.sum(axis), 1, atol=0.01):
            unknown, classes = np.zeros_like(probabilities.sum(axis)), probabilities.shape[axis]
            return ModuleClassPrediction(
                probabilities, unknown, unknown, np.arange(classes), axis, IGNORED_LABEL
            )
    if np.shape(y) != probabilities.shape or ((probabilities < 0) | (probabilities > 1)).any():
        raise LapexError("The probabilities must sum to 1 over the second axis or over the last.")
    return MultilabelPrediction(probabilities, *np.zeros((2, *probabilities.shape)))


def _targets(prediction: Prediction, y: Any) -> list[_Target]:
    targets = as_targets(y, len(prediction.mean), prediction.mean.shape[1:])
    means = prediction.mean.reshape(targets.shape)
    variances = (prediction.aleatoric + prediction.epistemic).reshape(targets.shape)
    is_logged = np.zeros(targets.shape[1], bool)
    if isinstance(prediction, LogNormalPrediction):
        is_logged = prediction.is_logged.ravel()
        if (targets[:, is_logged] <= 0).any():
            raise LapexError("A target in `log=` must be positive, and y has a value that isn't.")
    return list(map(_Target, targets.T, means.T, variances.T, is_logged))


def _hard(shares: np.ndarray) -> np.ndarray:
    if not np.isin(shares, (0, 1)).all():
        raise LapexError("Accuracy and calibration need labels, and y holds soft ones.")
    return shares.argmax(1)


def _labels(probabilities: np.ndarray, y: Any) -> _Classes:
    """Each label of each row counts as a row with two classes."""
    labels = as_targets(y, len(probabilities), probabilities.shape[1:]).ravel()
    both = np.c_[1 - probabilities.ravel(), probabilities.ravel()]
    return _Classes(_hard(np.c_[1 - labels, labels]), both)


def _from_probabilities(given: Any, y: Any) -> _Classes:
    """They are (rows, classes), or (rows,) for the second of two. A frame names its classes."""
    probabilities = as_rows(given, "The prediction").astype(np.float64)
    if probabilities.ndim > 2 or ((probabilities < 0) | (probabilities > 1)).any():
        raise LapexError(
            "A plain prediction must be probabilities (rows, classes), or a pair "
            "(means, variances)."
        )
    if probabilities.size == len(probabilities):
        probabilities = np.c_[1 - probabilities, probabilities]
    has_a_column_for_each = np.shape(y) == probabilities.shape
    sum_to_one = np.allclose(probabilities.sum(1), 1, atol=0.01)
    if has_a_column_for_each:
        y = select_targets(as_pandas(y), column_names(given))
        labels = as_rows(as_pandas(y), "y")
        is_one_hot = sum_to_one and (labels.sum(1) == 1).all()
        return _Classes(_hard(labels), probabilities) if is_one_hot else _labels(probabilities, y)
    if not sum_to_one:
        raise LapexError(
            "Each row's probabilities must sum to 1. Means and variances go in a tuple."
        )
    is_named = isinstance(given, pd.DataFrame) and given.shape[1] > 1
    classes = given.columns if is_named else range(probabilities.shape[1])
    return _Classes(class_positions(y, len(probabilities), classes), probabilities)
