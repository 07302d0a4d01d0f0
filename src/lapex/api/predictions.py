"""What `Model.predict` returns."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, Self

import numpy as np
from scipy.special import xlog1py, xlogy

from lapex.api.module_targets import class_targets
from lapex.metrics import log_normal
from lapex.support.errors import LapexError
from lapex.user_data.arrays import as_pandas, as_targets, class_positions, select_targets


def _deviations(level: float) -> float:
    if not 0 < level < 1:
        raise LapexError(f"The level must lie between 0 and 1, such as 0.95. It is {level}.")
    return NormalDist().inv_cdf((1 + level) / 2)


class _OfTargets:
    target_names: list[str] | None = None
    """The names that several targets had in training. It isn't a field, as those are the arrays."""

    def _with_names(self, names: list[str] | None) -> Self:
        if names and len(names) > 1:
            object.__setattr__(self, "target_names", names)
        return self

    def _matched(self, y: Any, shape: tuple[int, ...]) -> np.ndarray:
        """y in this shape. Its columns are matched by name, if both sides have names."""
        y = select_targets(as_pandas(y), self.target_names)
        return as_targets(y, shape[0], shape[1:]).reshape(shape)


@dataclass(frozen=True)
class Prediction(_OfTargets):
    """Arrays with the targets' shape and units. `aleatoric` and `epistemic` are variances.

    `std`, `interval` and `log_prob` are those of one Gaussian with the sum of the two variances.
    """

    mean: np.ndarray
    aleatoric: np.ndarray
    epistemic: np.ndarray

    @property
    def std(self) -> np.ndarray:
        return np.sqrt(self.aleatoric + self.epistemic)

    def interval(self, level: float = 0.95) -> tuple[np.ndarray, np.ndarray]:
        """The lower and the upper ends of the central interval with this probability."""
        half_width = _deviations(level) * self.std
        return self.mean - half_width, self.mean + half_width

    def log_prob(self, y: Any) -> np.ndarray:
        """The log density of each value of y."""
        targets = self._matched(y, self.mean.shape)
        return -(((targets - self.mean) / self.std) ** 2) / 2 - np.log(
            np.sqrt(2 * np.pi) * self.std
        )


@dataclass(frozen=True)
class LogNormalPrediction(Prediction):
    """The prediction of a model that was fitted with targets in `log=`, in the targets' units."""

    is_logged: np.ndarray
    """For each target, whether it is log-normal. The others are Gaussian."""

    def interval(self, level: float = 0.95) -> tuple[np.ndarray, np.ndarray]:
        return log_normal.interval(self.mean, self.std**2, self.is_logged, _deviations(level))

    def log_prob(self, y: Any) -> np.ndarray:
        targets = self._matched(y, self.mean.shape)
        is_impossible = self.is_logged & (targets <= 0)
        logarithms = np.log(np.where(self.is_logged & ~is_impossible, targets, 1))
        mean, variance = log_normal.as_gaussian(self.mean, self.std**2, self.is_logged)
        gaussian = Prediction(mean, variance, np.zeros_like(variance))
        density = gaussian.log_prob(np.where(self.is_logged, logarithms, targets)) - logarithms
        return np.where(is_impossible, -np.inf, density)


@dataclass(frozen=True)
class ClassPrediction:
    """`probabilities` is (rows, classes). `aleatoric` and `epistemic` are (rows,), in nats."""

    probabilities: np.ndarray
    aleatoric: np.ndarray
    epistemic: np.ndarray
    classes: np.ndarray
    """The class that each column of `probabilities` belongs to."""

    @property
    def labels(self) -> np.ndarray:
        """The most probable class of each row."""
        return self.classes[self.probabilities.argmax(1)]

    def log_prob(self, y: Any) -> np.ndarray:
        """The log probability of each row's label."""
        rows, classes = len(self.probabilities), self.classes.tolist()
        with np.errstate(divide="ignore"):
            return np.log(self.probabilities[range(rows), class_positions(y, rows, classes)])


@dataclass(frozen=True)
class ModuleClassPrediction(ClassPrediction):
    """`probabilities` has the shape of the module's logits, which may be for each pixel or token.

    `aleatoric`, `epistemic` and `labels` have that shape without the axis of the classes.
    """

    class_axis: int
    ignored_label: int

    @property
    def labels(self) -> np.ndarray:
        return self.probabilities.argmax(self.class_axis)

    def targets(self, y: Any) -> np.ndarray:
        """The probabilities that y stands for, with the classes last. Ignored labels give zeros."""
        axis = self.class_axis if self.probabilities.ndim > 2 else None
        shape, classes = self.epistemic.shape, len(self.classes)
        return class_targets(y, shape, classes, axis, self.ignored_label).numpy()

    def log_prob(self, y: Any) -> np.ndarray:
        """Each label's log probability, or its mean under a soft label. An ignored one has NaN."""
        targets = self.targets(y)
        terms = xlogy(targets, np.moveaxis(self.probabilities, self.class_axis, -1))
        return np.where(targets.any(-1), terms.sum(-1), np.nan)


@dataclass(frozen=True)
class MultilabelPrediction(_OfTargets):
    """Arrays in the shape of the module's logits. `aleatoric` and `epistemic` are in nats."""

    probabilities: np.ndarray
    aleatoric: np.ndarray
    epistemic: np.ndarray

    @property
    def labels(self) -> np.ndarray:
        """Whether each label is more likely than not."""
        return self.probabilities > 0.5

    def log_prob(self, y: Any) -> np.ndarray:
        """The log probability of each value of y."""
        targets = self._matched(y, self.probabilities.shape)
        return xlogy(targets, self.probabilities) + xlog1py(1 - targets, -self.probabilities)
