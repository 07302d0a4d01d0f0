"""What the variational methods share: one inner fold picks the width of q.

With far more weights than rows, q stays near the prior and ignores the data. A colder q, which is
fitted to the posterior to the power 1/T, is narrower and doesn't. Narrowing a finished q is no
remedy, because its means have shrunk too.
"""

from typing import Self

from torch import Tensor

from lapex.estimators.calibration import TOLERANCE, Calibration, HeldOutRows, calibrate
from lapex.estimators.weight_set import Bayesian
from lapex.networks.validation import TrainingRows, dealt_folds
from lapex.support.loops import Loops

COOLING = (1.0, 0.1, 0.01)
"""The temperatures that are tried, as multiples of the setting's, until one gains nothing."""


class Variational(Bayesian):
    _calibration: Calibration | None = None

    def fit(self, x: Tensor, y: Tensor, loops: Loops) -> None:
        if self.cross_validates(x) and self.settings.calibrate:
            self._choose_temperature(x, y)
        super().fit(x, y, loops)

    def calibration(self, x: Tensor, y: Tensor) -> Calibration | None:
        return self._calibration

    def _choose_temperature(self, x: Tensor, y: Tensor) -> None:
        rows, given = self.rows_of(x), self.settings.temperature
        folds = rows.folds or dealt_folds(len(x), self.settings.validation_folds or 2, self.runtime)
        trained, scored = folds.trained[-1], folds.scored[-1]
        best = None
        for factor in COOLING:
            pilot = self._pilot(x.shape[1], factor * given)
            pilot.training_rows = TrainingRows(counts=rows.counts_of(trained))
            pilot.fit(x[trained], y[trained], Loops())
            held_out = HeldOutRows(pilot.forecast(x[scored]), y[scored], rows.counts_of(scored))
            found = calibrate([held_out], self.settings.task)
            if best and found.loss > best.loss - TOLERANCE:
                break
            best, temperature = found, factor * given
        self._calibration = best
        self.settings = self.settings.model_copy(update={"temperature": temperature})

    def _pilot(self, inputs: int, temperature: float) -> Self:
        changes = {"temperature": temperature, "validation_folds": None}
        return type(self)(
            inputs, self.outputs, self.settings.model_copy(update=changes), self.runtime
        )
