"""How to read a user's table. docs/compare.md explains each option."""

from lapex.settings.base import Natural, Settings, optional
from lapex.settings.estimator import Task

Names = str | tuple[str, ...]


class TableOptions(Settings):
    data: str
    target: Names
    task: Task | None = optional(None)
    sheet: str | None = None
    header: Natural | None = None
    footer: Natural | None = optional(None)
    encoding: str | None = None
    decimal: str | None = None
    text: Names = ()
    drop: Names = ()
    keep: Names = ()
