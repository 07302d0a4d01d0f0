"""How to read a user's table. docs/compare.md explains each option."""

from lapex.networks.settings import Task
from lapex.support.settings import Natural
from lapex.user_data.tables.dates import DateOptions

Names = str | tuple[str, ...]


class TableOptions(DateOptions):
    data: str
    target: Names
    task: Task | None = None
    sheet: str | None = None
    header: Natural | None = None
    footer: Natural | None = None
    encoding: str | None = None
    decimal: str | None = None
    text: Names = ()
    drop: Names = ()
    keep: Names = ()
