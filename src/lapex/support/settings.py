"""The base class of all settings. They are frozen, and errors suggest the nearest valid name."""

from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any, Self, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from lapex.support.errors import LapexError, suggest

Count = Annotated[int, Field(ge=1)]
Natural = Annotated[int, Field(ge=0)]
Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Fraction = Annotated[float, Field(gt=0, le=1)]

Keys = tuple[str, ...]


def merge(base: Any, override: Any) -> Any:
    """Mappings merge key by key. Anything else, lists included, is replaced whole."""
    if not (isinstance(base, Mapping) and isinstance(override, Mapping)):
        return override
    return {**base, **{key: merge(base.get(key), value) for key, value in override.items()}}


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _read_nulls(cls, values: Any) -> Any:
        """Snakemake turns the values in `--config 'a={b: null}'` into strings."""
        if not isinstance(values, Mapping):
            return values
        return {k: None if isinstance(v, str) and v == "null" else v for k, v in values.items()}

    @classmethod
    def parse(cls, values: Any, name: Callable[[Keys], str] = ".".join) -> Self:
        """Validate `values`. `name` formats the path of a key for the error message."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            # A misspelt key also causes a missing one. The misspelling is the more useful error.
            faults = sorted(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
            raise LapexError(_explain(cls, faults[0], name)) from None

    def changed(self, **changes: Any) -> Self:
        """A validated copy. A change to nested settings is a mapping of the keys that differ."""
        return self.parse(merge(self.model_dump(), changes))


def _explain(root: type[Settings], fault: ErrorDetails, name: Callable[[Keys], str]) -> str:
    keys = tuple(key for key in fault["loc"] if isinstance(key, str) and key != "[key]")
    if fault["type"] == "extra_forbidden":
        valid = list(_keys_beside(root, keys))
        advice = suggest(keys[-1], valid) or f"The choices are {', '.join(valid)}."
        return f"Unknown setting '{name(keys)}'. {advice}"
    if fault["type"] == "missing":
        return f"The setting '{name(keys)}' is missing."
    if fault["type"] == "value_error":
        return (f"Bad setting '{name(keys)}': " if keys else "") + str(fault["ctx"]["error"])
    message = f"Bad setting '{name(keys)}': {fault['msg']}, and it is {fault['input']!r}."
    if fault["type"] == "literal_error":
        message += " " + suggest(fault["input"], fault["ctx"]["expected"].split("'")[1::2])
    return message.strip()


def _keys_beside(root: type[Settings], keys: Keys) -> Iterator[str]:
    """The valid keys of the section that holds the last of `keys`."""
    section: Any = root
    for key in keys[:-1]:
        if get_origin(section) is dict:
            section = get_args(section)[1]
        elif hasattr(section, "model_fields"):  # a list or a union of settings isn't followed
            section = section.model_fields[key].annotation
    yield from getattr(section, "model_fields", ())
