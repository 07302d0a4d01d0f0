"""Finds the studies, and joins their configs, tables and figures."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

from pydantic import create_model

from lapex import studies
from lapex.pipeline.plan import Plan
from lapex.pipeline.runs import REFERENCE, RunFile
from lapex.pipeline.study import Item, Study
from lapex.settings.base import Settings
from lapex.settings.compute import Compute

DECLARATIONS = [f"lapex.studies.{folder.name}.study" for folder in iter_modules(studies.__path__)]
STUDIES: list[Study] = [import_module(module).STUDY for module in DECLARATIONS]
STUDIES.sort(key=lambda study: study.position)

TABLES = {stem: item for study in STUDIES for stem, item in study.items("tables").items()}
FIGURES = {stem: item for study in STUDIES for stem, item in study.items("figures").items()}
CLAIMS_TABLE = Item("claims", "lapex.workflow.claims", "Which claims hold")
CLAIM_MODULES = [module for study in STUDIES if (module := study.module("claims"))]
ANSWER_MODULES = [module for study in STUDIES if (module := study.module("answers"))]
REPORT_MODULES = [*DECLARATIONS, *CLAIM_MODULES, *ANSWER_MODULES]
"""The modules that the report loads by name."""
CLAIM_SCORES = [name for study in STUDIES for name in study.claim_scores]

_SECTIONS = {key: section for study in STUDIES for key, section in study.config.items()}
Config = create_model(
    "Config", __base__=Settings, __module__=__name__, **_SECTIONS, compute=Compute
)


def make_plan(
    checkout: Path, options: Mapping[str, Any], has_gpu: bool, is_main: bool = True
) -> Plan:
    """`options` are the keys and values of `--config`."""
    return Plan(checkout, options, has_gpu, is_main, Config, STUDIES)


def resampled_runs(files: Sequence[RunFile]) -> list[RunFile]:
    """The runs whose test rows are resampled to judge the claims."""
    return [file for study in STUDIES for file in study.resampled_runs(files)]


def in_report(items: Mapping[str, Item], folder: str) -> dict[str, Item]:
    """Those of the tables or the figures that the report of results/<folder> has."""
    return {name: item for name, item in items.items() if item.is_in_all or folder == REFERENCE}


def tables_by_scores(folder: str = REFERENCE) -> dict[str, Item]:
    """The tables in a report that read runs, by the name of their file of per-seed scores."""
    tables = in_report(TABLES, folder).values()
    return {table.load().SCORES: table for table in tables if table.load().SCORES}
