"""The settings in which one scale differs from another, for the report."""

import json
from collections.abc import Iterator
from typing import Any

from lapex.pipeline.catalogue import Catalogue
from lapex.support.settings import Settings


def _flatten(value: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | Settings):
        for key, inner in dict(value).items():
            yield from _flatten(inner, f"{path}.{key}" if path else key)
    else:
        yield path, json.dumps(value).replace('"', "")


def _settings(catalogue: Catalogue, config: Any) -> dict[str, str]:
    listed: dict[str, object] = {}
    for study in (study for study in catalogue.studies if study.sections):
        whole = {key: getattr(config, key) for key in study.config}
        listed |= study.listed_settings(config) if study.listed_settings else whole
    return dict(_flatten(listed, ""))


def differences(catalogue: Catalogue, thesis: Any, other: Any) -> list[tuple[str, str, str]]:
    """Each differing setting's name, its value in the config `thesis`, and that in `other`."""
    before = _settings(catalogue, thesis)
    return [
        (key, before.get(key, ""), value)
        for key, value in _settings(catalogue, other).items()
        if value != before.get(key)
    ]
