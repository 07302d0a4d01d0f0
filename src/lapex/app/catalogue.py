"""Finds the studies, which are the folders of `lapex.studies`."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

from lapex import studies
from lapex.pipeline.catalogue import Catalogue
from lapex.pipeline.plan import Plan

CATALOGUE = Catalogue(
    import_module(f"{studies.__name__}.{folder.name}.study").STUDY
    for folder in iter_modules(studies.__path__)
)


def make_plan(
    checkout: Path, options: Mapping[str, Any], has_gpu: bool, is_main: bool = True
) -> Plan:
    """`options` are the keys and values of `--config`."""
    return Plan(checkout, options, has_gpu, is_main, CATALOGUE)
