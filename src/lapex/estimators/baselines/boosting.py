"""Gradient-boosted trees (Friedman 2001). Cross-validation chooses their number.

A second, small model learns the noise from the held-out errors. So the intervals may vary with the
inputs, as those of a network's variance head do.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from lapex.estimators.baselines.base import NOISE_RANGE, Baseline, Folds, as_logits

MOST_TREES, LEAVES, RATE = 150, 10, 0.15
NOISE_TREES, NOISE_LEAF_ROWS = 15, 50


class Boosting(Baseline):
    def _fitted(self, x: np.ndarray, y: np.ndarray, trees: int) -> Any:
        kind = HistGradientBoostingClassifier if self.classifies else HistGradientBoostingRegressor
        model = kind(
            max_iter=trees,
            max_leaf_nodes=LEAVES,
            learning_rate=RATE,
            min_samples_leaf=int(np.clip(len(x) // 50, 3, 20)),
            l2_regularization=1,
            early_stopping=False,
            random_state=self.seed,
        )
        self.classes = y.shape[1]
        return model.fit(x, y.argmax(1) if self.classifies else y[:, 0])

    def _after_each_tree(self, model: Any, x: np.ndarray) -> Iterator[np.ndarray]:
        if not self.classifies:
            return (mean[:, None] for mean in model.staged_predict(x))
        seen, stages = model.classes_, model.staged_predict_proba(x)
        return (as_logits(stage[:, : len(seen)], seen, self.classes) for stage in stages)

    def cross_validate(
        self, x: np.ndarray, y: np.ndarray, folds: Folds
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each fold's model is fitted once, with the most trees, and then cut short."""
        models = [(self._fitted(x[train], y[train], MOST_TREES), test) for train, test in folds]
        truth = np.concatenate([y[test] for _, test in folds])
        lowest = np.inf
        stages = zip(
            *(self._after_each_tree(model, x[test]) for model, test in models), strict=True
        )
        for trees, outputs in enumerate(map(np.concatenate, stages), 1):
            losses = -outputs * truth if self.classifies else (outputs - truth) ** 2
            if losses.sum() < lowest:
                lowest, self.trees, best = losses.sum(), trees, outputs
        return best, np.zeros(len(best))

    def train(self, x: np.ndarray, y: np.ndarray) -> None:
        self.model = self._fitted(x, y, self.trees)

    def outputs(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if not self.classifies:
            return self.model.predict(x)[:, None], np.zeros(len(x))
        seen, probabilities = self.model.classes_, self.model.predict_proba(x)
        return as_logits(probabilities[:, : len(seen)], seen, self.classes), np.zeros(len(x))

    def fit_noise(self, x: np.ndarray, squared_errors: np.ndarray, epistemic: np.ndarray) -> None:
        """The gamma deviance of the squared errors is the Gaussian NLL, up to a constant."""
        self.noise_model = HistGradientBoostingRegressor(
            loss="gamma",
            max_iter=NOISE_TREES,
            max_depth=2,
            min_samples_leaf=max(NOISE_LEAF_ROWS, len(x) // 10),
            early_stopping=False,
            random_state=self.seed,
        ).fit(x, squared_errors + NOISE_RANGE[0])

    def noise_at(self, x: np.ndarray) -> np.ndarray:
        return self.noise_model.predict(x)
