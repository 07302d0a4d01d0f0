"""Deep ensembles (Lakshminarayanan et al. 2017; thesis section 2.2.2).

p(y | x) = 1/N Σₙ p(y | x, θⁿ), over networks that differ in initial weights and order of rows.
"""

import math

import torch
from torch import Tensor

from lapex.estimators.base import Estimator
from lapex.estimators.predictive import Predictive
from lapex.networks.validation import HeldOut


class Ensemble(Estimator):
    @property
    def networks(self) -> int:
        return self.settings.members

    def on_new_rows(self, x: Tensor, held_out: HeldOut) -> tuple[Tensor, Tensor, Tensor]:
        return held_out.as_ensemble()

    def _predict_for_sampling(self, x: Tensor) -> Predictive:
        """Assign the rows to members at random, so that each row goes through only one network."""
        members, rows = self.network.members, len(x)
        if type(self).predict is not Ensemble.predict:  # a subclass may predict in another way
            return self.predict(x)
        places = self.runtime.uniform(members * math.ceil(rows / members)).argsort()
        dealt = x[places % rows].unflatten(0, (members, -1))
        output = self.network(dealt).flatten(0, 1)[places.argsort()[:rows]]
        return Predictive(*self.heads.moments(output[None]))

    def predict(self, x: Tensor) -> Predictive:
        output = torch.cat([network(x).mT for _, network, _ in self.trainer.groups]).mT
        return Predictive(*self.heads.moments(output))
