"""The MAP estimate (thesis equation 2.4): one network, and no epistemic uncertainty."""

from torch import Tensor

from lapex.estimators.base import Estimator
from lapex.estimators.predictive import Predictive


class Point(Estimator):
    def predict(self, x: Tensor) -> Predictive:
        return Predictive(*self.heads.moments(self.network(x)))
