"""Settings of a network, its training and its posterior. docs/configuration.md explains each."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from lapex.errors import LapexError
from lapex.registry import METHODS
from lapex.settings.base import Count, NonNegative, Positive, Settings, optional

Task = Literal["regression", "classification"]
Initialisation = Literal["torch", "xavier"]


class _Network(Settings):
    task: Task = optional("regression")
    hidden: tuple[Count, ...] = (50, 50)
    activation: Literal["sharp_swish", "swish", "tanh", "relu"] = "sharp_swish"
    initialisation: Initialisation = optional("torch")
    log_variance_range: tuple[float, float] | None = (-12.0, 4.0)
    standardise_inputs: bool = True
    standardise_targets: bool = True
    precision: Literal["float32", "float64"] = "float32"
    mixed_precision: bool = optional(False)


class _Training(Settings):
    epochs: Count = 1000
    max_steps: Count | None = 4000
    batch_size: Count | None = None
    learning_rate: Positive = 0.008
    anneal: bool = optional(False)
    prior_precision: NonNegative = 2.0
    prior_scale: Positive = optional(1.0)
    prior_counted: Literal["once", "per_batch"] = "once"
    nll_beta: Annotated[float, Field(ge=0, le=1)] = 0.5
    gradient_clip: Positive | None = 5.0
    warm_start: bool = False
    validation_folds: Annotated[int, Field(ge=2)] | None = 5
    calibrate: bool = optional(True)
    mixup: NonNegative = optional(0.0)


class _Prediction(Settings):
    test_noise: NonNegative = optional(0.0)
    temperature: Positive = optional(1.0)
    members: Annotated[int, Field(ge=2)] = 10
    dropout_rate: Annotated[float, Field(gt=0, lt=1)] = 0.1
    dropout_layer: Literal["last", "middle"] = "last"


class _Laplace(Settings):
    subnet_size: Count = 1000
    subnet_selection: Literal["magnitude", "variance", "random"] = "magnitude"
    curvature: Literal["full", "kronecker", "diagonal"] = "full"
    curvature_weighted: bool = True
    noise_per_output: bool = False
    evidence_steps: Count | None = None
    backend: Literal["lapex", "laplace_torch"] = "lapex"
    link: Literal["centred_probit", "probit", "bridge", "mc"] = optional("centred_probit")
    tune_by_evidence: bool = optional(True)


class _SampledWeights(Settings):
    samples: Annotated[int, Field(ge=2)] = 100
    chains: Annotated[int, Field(ge=2)] = 4
    iterations: Annotated[int, Field(ge=4)] | None = None
    leapfrog_steps: Count = 32
    step_size: Positive = 0.002
    snapshots: Annotated[int, Field(ge=2)] = 20
    rank: Count = 10


class _OnePass(Settings):
    length_scale: Positive = 0.5
    gradient_penalty: NonNegative = 0.05
    spectral_bound: Positive = 3.0
    residual: bool = optional(True)


UNSTATED: dict[str, Any] = {"link": "probit", "residual": False}
"""What a saved classifier has if its header doesn't say. The first release stored neither."""


# Pydantic collects fields from the last base to the first, and they are stored in that order.
class EstimatorSettings(_OnePass, _SampledWeights, _Laplace, _Prediction, _Training, _Network):
    """The defaults are those of `lapex.fit`. The studies set every value in YAML."""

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

    def samples_each(self, members: int) -> int:
        """The number of samples per member, when `samples` is divided among `members`."""
        return math.ceil(self.samples / members)

    def iterations_for(self, rows: int) -> int:
        """The number of HMC iterations. If unset, it grows with the number of training steps."""
        return self.iterations or max(8, self.steps_for(rows) // 20)

    def check_method(self, method: str) -> None:
        """Raise an error if the method can't work with these settings."""
        reads, tasks = METHODS[method].reads, METHODS[method].tasks
        if self.task not in tasks:
            raise LapexError(f"{method} does only {tasks[0]}, and the task here is {self.task}.")
        if METHODS[method].family == "Sampling" and not self.prior_precision:
            raise LapexError(f"{method} samples a posterior, so `prior_precision` can't be 0.")
        if {"dropout_rate", "spectral_bound"} & set(reads) and not self.hidden:
            raise LapexError(f"{method} needs a hidden layer, and `hidden` is empty.")
        if "tune_by_evidence" in reads and not (self.tune_by_evidence or self.prior_precision):
            raise LapexError("With `tune_by_evidence` off, `prior_precision` can't be 0.")
        if "subnet_size" in reads and self.curvature == "kronecker":
            raise LapexError(
                f"{method} can't have `curvature: kronecker`, whose factors belong to whole "
                "layers. Use 'full' or 'diagonal'."
            )
        beyond_thesis = self.curvature != "full" or self.curvature_weighted or self.noise_per_output
        uses_library = "backend" in reads and self.backend == "laplace_torch"
        if uses_library and (beyond_thesis or self.classifies):
            raise LapexError(
                "`backend: laplace_torch` takes only regression, and full, unweighted curvature "
                "with one noise scale. Use `backend: lapex`, or turn the others off."
            )

    def check_options(self, method: str) -> None:
        """Raise an error for an option that is on, and that the method would ignore."""
        stored = self.model_dump(exclude={"link"} if self.link == "probit" else None)
        for option in ("temperature", "mixup", "link"):
            if option in stored and option not in METHODS[method].reads:
                takers = [name for name, entry in METHODS.items() if option in entry.reads]
                raise LapexError(f"{method} has no `{option}`. These do: {', '.join(takers)}.")

    def for_header(self) -> dict[str, Any]:
        """The settings as a saved model stores them. `from_header` reads them."""
        stated = {name: getattr(self, name) for name in UNSTATED if self.classifies}
        return self.model_dump(mode="json") | stated

    @classmethod
    def from_header(cls, stored: dict[str, Any]) -> Self:
        classifies = stored.get("task") == "classification"
        return cls.parse(UNSTATED | stored if classifies else stored)

    def used_by(self, method: str) -> dict[str, Any]:
        """The settings to store for a method: all but those that only other methods declare."""
        special = {name for entry in METHODS.values() for name in entry.reads}
        return self.model_dump(mode="json", exclude=special - set(METHODS[method].reads))


THESIS_RECIPE: dict[str, Any] = {
    "hidden": (25, 25),
    "activation": "tanh",
    "log_variance_range": None,
    "standardise_targets": False,
    "epochs": 500,
    "max_steps": None,
    "batch_size": 150,
    "learning_rate": 0.01,
    "prior_precision": 0.2,
    "prior_counted": "per_batch",
    "nll_beta": 0.0,
    "gradient_clip": None,
    "validation_folds": None,
    "dropout_rate": 0.25,
    "subnet_size": 200,
    "curvature_weighted": False,
    "evidence_steps": 20,
}
"""Where chapter 3 differs from the defaults: `lapex.fit(..., recipe="thesis")`."""
