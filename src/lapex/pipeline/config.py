"""Builds a scale's config from thesis.yaml, the scale's own file, and the user's overrides."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lapex.errors import LapexError, unknown
from lapex.pipeline.runs import SCALES
from lapex.pipeline.yaml_files import read_yaml
from lapex.settings.base import Keys, Settings

SHARED = "all_environments"


def section_names(config_type: type[Settings]) -> list[str]:
    return [*config_type.model_fields, SHARED]


def merge(base: Any, override: Any) -> Any:
    """Mappings merge key by key. Anything else, lists included, is replaced whole."""
    if not (isinstance(base, Mapping) and isinstance(override, Mapping)):
        return override
    return {**base, **{key: merge(base.get(key), value) for key, value in override.items()}}


def load_config(
    config_type: type[Settings],
    folder: Path,
    scale: str,
    overrides: Mapping[str, Any] | None = None,
) -> Settings:
    """Each layer overrides the last. In a layer, `environments` overrides `all_environments`."""
    if scale not in SCALES:
        raise unknown("scale", scale, SCALES)
    layers = [read_yaml(folder / f"{name}.yaml") for name in dict.fromkeys(["thesis", scale])]
    layers.append(dict(overrides or {}))
    if not isinstance(layers[0].get("environments"), Mapping):
        raise LapexError(f"{folder / 'thesis.yaml'} lacks the section 'environments'.")
    names = list(layers[0]["environments"])
    merged: dict[str, Any] = {}
    for layer in layers:
        _check_sections(layer, section_names(config_type), names)
        merged = merge(merged, {"environments": dict.fromkeys(names, layer.get(SHARED, {}))})
        merged = merge(merged, {key: value for key, value in layer.items() if key != SHARED})

    def name(keys: Keys) -> str:
        """The key's name for an error message, as the last layer that set it wrote it."""
        if keys[:1] == ("environments",) and len(keys) > 2:
            for layer in reversed(layers):
                for written in (keys, (SHARED, *keys[2:])):
                    if _holds(layer, written):
                        return ".".join(written)
        return ".".join(keys)

    return config_type.parse(merged, name)


def _check_sections(layer: Mapping[str, Any], sections: list[str], environments: list[str]) -> None:
    for key, section in layer.items():
        if key not in sections:
            raise unknown("section", key, sections)
        if not isinstance(section, Mapping):
            raise LapexError(f"'{key}' must hold keys and values, and it is {section!r}.")
    for name in layer.get("environments", {}):
        if name not in environments:
            raise unknown("environment", name, environments)


def _holds(layer: Any, keys: Keys) -> bool:
    return not keys or (
        isinstance(layer, Mapping) and keys[0] in layer and _holds(layer[keys[0]], keys[1:])
    )
