"""The settings in which one scale differs from another, for the report."""

import json
from collections.abc import Iterator
from typing import Any

from lapex.settings.base import Settings
from lapex.settings.study import Study


def _flatten(value: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | Settings):
        for key, inner in dict(value).items():
            yield from _flatten(inner, f"{path}.{key}" if path else key)
    else:
        yield path, json.dumps(value).replace('"', "")


def _settings(study: Study) -> dict[str, str]:
    settings = dict(_flatten(study.regression, "regression"))
    settings |= _flatten(study.survey, "survey")
    for name, environment in study.environments.items():
        unused = set() if environment.tasks else {"evaluation"}
        unused |= set() if environment.calibrate else {"calibration"}
        unused |= set() if environment.measures_task_error else {"task_error", "task_transitions"}
        unused.add("reference")
        settings |= _flatten({key: value for key, value in environment if key not in unused}, name)
    return settings


def differences(thesis: Study, other: Study) -> list[tuple[str, str, str]]:
    """Each differing setting's name, its value in `thesis`, and its value in `other`."""
    before = _settings(thesis)
    return [
        (key, before.get(key, ""), value)
        for key, value in _settings(other).items()
        if value != before.get(key)
    ]
