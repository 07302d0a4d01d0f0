"""Bayesian ridge regression (MacKay 1992), or logistic regression with a cross-validated prior."""

import numpy as np
from scipy.special import log_softmax
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import BayesianRidge, LogisticRegression

from lapex.estimators.baselines.base import Baseline, Folds, as_logits

PRIOR_VARIANCES = (0.01, 0.1, 1, 10, 100)


class Linear(Baseline):
    prior_variance = 1.0

    def tune(self, x: np.ndarray, y: np.ndarray, folds: Folds) -> None:
        """Regression needs no tuning here, since the evidence chooses its prior."""

        def held_out_loss(prior_variance: float) -> float:
            self.prior_variance, loss = prior_variance, 0
            for train, test in folds:
                self.train(x[train], y[train])
                loss -= (log_softmax(self.outputs(x[test])[0], axis=1) * y[test]).sum()
            return loss

        if self.classifies:
            self.prior_variance = min(PRIOR_VARIANCES, key=held_out_loss)

    def train(self, x: np.ndarray, y: np.ndarray) -> None:
        self.classes = y.shape[1]
        if not self.classifies:
            self.model = BayesianRidge().fit(x, y[:, 0])
        elif np.count_nonzero(y.sum(0)) == 1:  # LogisticRegression refuses a single class
            self.model = DummyClassifier().fit(x, y.argmax(1))
        else:
            self.model = LogisticRegression(C=self.prior_variance, max_iter=300).fit(x, y.argmax(1))

    def outputs(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if self.classifies:
            logits = as_logits(self.model.predict_proba(x), self.model.classes_, self.classes)
            return logits, np.zeros(len(x))
        mean, deviation = self.model.predict(x, return_std=True)
        return mean[:, None], (deviation**2 - 1 / self.model.alpha_).clip(0)
