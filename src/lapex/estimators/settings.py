"""Settings of a method, beyond those of its training. docs/configuration.md explains each."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from lapex.networks.settings import TrainingSettings
from lapex.support.errors import LapexError
from lapex.support.registry import METHODS
from lapex.support.settings import Count, NonNegative, Positive, Settings


class _Prediction(Settings):
    calibrate: bool = True
    test_noise: NonNegative = 0.0
    temperature: Positive = 1.0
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
    link: Literal["centred_probit", "probit", "bridge", "mc"] = "centred_probit"
    tune_by_evidence: bool = True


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
    residual: bool = True


UNSTATED = {"link": "probit", "residual": False}
"""What a saved classifier has if its header doesn't say. The first release stored neither."""


# Pydantic collects fields from the last base to the first, and they are stored in that order.
class EstimatorSettings(_OnePass, _SampledWeights, _Laplace, _Prediction, TrainingSettings):
    """The defaults are those of `lapex.fit`. The studies set every value in YAML."""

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
        is_on = {
            "temperature": self.temperature != 1,
            "mixup": self.mixup > 0,
            "link": self.link in ("bridge", "mc"),
        }
        for option in is_on:
            if is_on[option] and option not in METHODS[method].reads:
                takers = [name for name, entry in METHODS.items() if option in entry.reads]
                raise LapexError(f"{method} has no `{option}`. These do: {', '.join(takers)}.")

    @classmethod
    def from_header(cls, stored: Mapping[str, Any]) -> Self:
        """The settings of a saved model."""
        classifies = stored.get("task") == "classification"
        return cls.parse({**UNSTATED, **stored} if classifies else stored)

    def for_method(self, method: str) -> Self:
        """A copy for one method's spec. What only other methods read is back at its default."""
        declared = {name for entry in METHODS.values() for name in entry.reads}
        return self.parse(self.model_dump(exclude=declared - set(METHODS[method].reads)))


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
