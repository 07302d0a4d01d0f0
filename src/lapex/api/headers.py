"""What a saved model says of itself. A field that version 1 of the format lacks has a default."""

from typing import Any

from pydantic import BaseModel, ConfigDict, field_validator

from lapex.estimators.forecast import UNADJUSTED, Adjustment
from lapex.estimators.laplace.modules.head import Head
from lapex.estimators.laplace.modules.inspection import Facts
from lapex.estimators.laplace.modules.outputs import Layout
from lapex.estimators.settings import EstimatorSettings

IGNORED_LABEL = -100
"""The default of torch's losses."""


class Header(BaseModel):
    model_config = ConfigDict(frozen=True)

    method: str
    seed: int
    settings: EstimatorSettings
    columns: list[str] | None = None
    """The names of the inputs, if they had any."""
    target_names: list[str] | None = None
    target_shape: tuple[int, ...]
    """The shape of one row's targets. For a classifier it is the number of classes."""
    classes: list[Any] | None = None
    logged_targets: list[bool] | None = None
    log_evidence: float | None = None
    adjustment: Adjustment = UNADJUSTED

    @field_validator("settings", mode="before")
    @classmethod
    def _read_settings(cls, stored: Any) -> Any:
        return EstimatorSettings.from_header(stored) if isinstance(stored, dict) else stored


class TableHeader(Header):
    """The header of a model from `lapex.fit`."""

    inputs: int
    """The number of inputs, once they are encoded."""
    encoding: Any = None


class ModuleHeader(Header):
    """The header of a model from `lapex.from_torch`."""

    module: Facts
    tensors: list[str]
    """The name and the shape of each of the module's parameters and buffers."""
    activations: dict[str, str] = {}
    """The class of each of the module's activation and pooling layers, by the layer's name."""
    layout: Layout | None = None
    """Version 1 has none. Its task is in the settings, and a row's outputs are flattened."""
    head: Head | None = None
    """If the posterior covers one linear head, that head."""
    ignored_label: int = IGNORED_LABEL
    positional_inputs: int = 1
    """How many positional arguments the module got. It is 0 if it got keywords."""
    row_shape: tuple[int, ...] | None = None
    """If the module got one tensor, the shape of a training row."""
    input_type: str | None = None
    """That tensor's type, which plain lists of numbers are given too."""
    weights_digest: str | None = None
    """If the file doesn't hold the module's tensors, their digest."""
    has_indices: bool | None = None
    """Only version 1 has it. It cast every input: to whole numbers if true, and else to floats."""
    signature: list[list[float]] | None = None
    """Only version 1 has it: the module's output for four seeded random rows."""

    @field_validator("tensors", "module", mode="before")
    @classmethod
    def _without_compiled_names(cls, stored: Any) -> Any:
        """Version 1 kept the wrapper of a compiled module, which shows in its tensors' names."""
        if isinstance(stored, dict):
            return {key: cls._without_compiled_names(value) for key, value in stored.items()}
        if isinstance(stored, list):
            return [cls._without_compiled_names(value) for value in stored]
        return stored.replace("_orig_mod.", "") if isinstance(stored, str) else stored

    @property
    def output_layout(self) -> Layout:
        return self.layout or Layout(self.settings.task)
