"""The captions and categories of Snakemake's own report. They are those of lapex's report."""

from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.resources import files
from typing import Any

import yaml


@cache
def texts() -> dict[str, Any]:
    """The report's sections, and what it says of each figure."""
    return yaml.safe_load(files("lapex.reporting").joinpath("templates/texts.yaml").read_bytes())


def category_of(stem: str) -> str:
    """The title of the section that holds a table or a figure."""
    return next(section["title"] for section in texts()["sections"] if stem in section["stems"])


@dataclass(frozen=True)
class Caption:
    """It is looked up only when it is shown, because a table's module is slow to import."""

    stem: str

    @property
    def text(self) -> str:
        if figure := texts()["figures"].get(self.stem):
            return f"{figure['title']}. {figure['caption']}"
        name = "claims.files" if self.stem == "claims" else f"tables.{self.stem}"
        module = import_module(f"lapex.reporting.{name}")
        return f"{module.TITLE}. {module.CAPTION}"
