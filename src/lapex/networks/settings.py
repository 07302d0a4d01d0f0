"""Settings of a network and its training. docs/configuration.md explains each."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from lapex.support.settings import Count, NonNegative, Positive, Settings

Task = Literal["regression", "classification"]
Initialisation = Literal["torch", "xavier"]


class TrainingSettings(Settings):
    task: Task = "regression"
    hidden: tuple[Count, ...] = (50, 50)
    activation: Literal["sharp_swish", "swish", "tanh", "relu"] = "sharp_swish"
    initialisation: Initialisation = "torch"
    log_variance_range: tuple[float, float] | None = (-12.0, 4.0)
    standardise_inputs: bool = True
    standardise_targets: bool = True
    precision: Literal["float32", "float64"] = "float32"
    mixed_precision: bool = False

    epochs: Count = 1000
    max_steps: Count | None = 4000
    batch_size: Count | None = None
    learning_rate: Positive = 0.008
    anneal: bool = False
    prior_precision: NonNegative = 2.0
    prior_scale: Positive = 1.0
    prior_counted: Literal["once", "per_batch"] = "once"
    nll_beta: Annotated[float, Field(ge=0, le=1)] = 0.5
    gradient_clip: Positive | None = 5.0
    warm_start: bool = False
    validation_folds: Annotated[int, Field(ge=2)] | None = 5
    mixup: NonNegative = 0.0

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.log_variance_range and self.log_variance_range[0] >= self.log_variance_range[1]:
            raise ValueError("log_variance_range must be [low, high], with low below high.")
        return self

    @property
    def classifies(self) -> bool:
        return self.task == "classification"

    @property
    def scaled_prior(self) -> float:
        """The prior's precision, once `prior_scale` has multiplied its standard deviation."""
        return self.prior_precision / self.prior_scale**2

    def batch_for(self, rows: int) -> int:
        """The batch size. If unset, it grows with the table, so that the steps see enough rows."""
        return min(self.batch_size or min(max(64, rows // 64), 512), rows)

    def prior_counted_for(self, rows: int) -> float:
        """The prior precision that training on so many rows amounts to, before `prior_scale`."""
        batches = math.ceil(rows / self.batch_for(rows))
        return self.prior_precision * (batches if self.prior_counted == "per_batch" else 1)

    def steps_for(self, rows: int) -> int:
        steps = self.epochs * math.ceil(rows / self.batch_for(rows))
        return min(steps, self.max_steps or steps)
