"""Builds a scale's config from thesis.yaml, the scale's own file, and the user's overrides."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lapex.pipeline.runs import SCALES
from lapex.pipeline.yaml_files import read_yaml
from lapex.support.errors import LapexError, unknown
from lapex.support.settings import Keys, Settings, merge


@dataclass(frozen=True)
class Schema:
    """What the YAML files may hold. The studies declare its parts."""

    settings: type[Settings]
    """It has a field for each section."""
    shared_sections: Mapping[str, str]
    """Sections whose keys hold for every entry of another section, each with that other's name."""

    @property
    def sections(self) -> list[str]:
        return [*self.settings.model_fields, *self.shared_sections]


def load_config(
    schema: Schema, folder: Path, scale: str, overrides: Mapping[str, Any] | None = None
) -> Settings:
    """Each layer overrides the last. Within a layer, an entry overrides what all entries share."""
    if scale not in SCALES:
        raise unknown("scale", scale, SCALES)
    layers = [read_yaml(folder / f"{name}.yaml") for name in dict.fromkeys(["thesis", scale])]
    layers.append(dict(overrides or {}))
    merged: Mapping[str, Any] = {}
    for layer in layers:
        _check_sections(layer, schema.sections)
        for shared, section in schema.shared_sections.items():
            entries = list(layers[0].get(section, {}))
            if not entries:
                raise LapexError(f"{folder / 'thesis.yaml'} lacks the section '{section}'.")
            if strangers := [name for name in layer.get(section, {}) if name not in entries]:
                raise unknown(f"name in {section}:", strangers[0], entries)
            merged = merge(merged, {section: dict.fromkeys(entries, layer.get(shared, {}))})
        own = {key: value for key, value in layer.items() if key not in schema.shared_sections}
        merged = merge(merged, own)

    def name(keys: Keys) -> str:
        """The key's name for an error message, as the last layer that set it wrote it."""
        spellings = [keys]
        for shared, section in schema.shared_sections.items():
            if keys[:1] == (section,) and len(keys) > 2:
                spellings.append((shared, *keys[2:]))
        written = (s for layer in reversed(layers) for s in spellings if _holds(layer, s))
        return ".".join(next(written, keys))

    return schema.settings.parse(merged, name)


def _check_sections(layer: Mapping[str, Any], sections: list[str]) -> None:
    for key, section in layer.items():
        if key not in sections:
            raise unknown("section", key, sections)
        if not isinstance(section, Mapping):
            raise LapexError(f"'{key}' must hold keys and values, and it is {section!r}.")


def _holds(layer: Any, keys: Keys) -> bool:
    return not keys or (
        isinstance(layer, Mapping) and keys[0] in layer and _holds(layer[keys[0]], keys[1:])
    )
