"""How a call's settings differ from the thesis's, and from those of its own scale."""

import json
from collections.abc import Iterator
from typing import Any

from lapex.pipeline.catalogue import Catalogue
from lapex.support.settings import Settings

Row = tuple[str, str, str]
"""What differs, what it was, and what it is here."""


def in_words(catalogue: Catalogue, thesis: Any, other: Any) -> list[Row]:
    """The departures of the config `other`, as the studies' `departures.py` describe them."""
    rows = []
    for module in catalogue.load("departures"):
        before, here = module.describe(thesis), module.describe(other)
        rows += [(subject, before.get(subject, ""), words) for subject, words in here.items()]
    return [row for row in rows if row[1] != row[2]]


def _flatten(value: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | Settings):
        for key, inner in dict(value).items():
            yield from _flatten(inner, f"{path}.{key}" if path else key)
    else:
        yield path, json.dumps(value).replace('"', "")


def _settings(catalogue: Catalogue, config: Any) -> dict[str, str]:
    keys = [key for study in catalogue.studies if study.affects_report for key in study.config]
    return dict(_flatten({key: getattr(config, key) for key in keys}, ""))


def by_key(catalogue: Catalogue, original: Any, changed: Any) -> list[Row]:
    """Each setting that differs between two configs, by its key in the YAML files."""
    before = _settings(catalogue, original)
    return [
        (key, before.get(key, ""), value)
        for key, value in _settings(catalogue, changed).items()
        if value != before.get(key)
    ]
