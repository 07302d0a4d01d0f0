"""The keys of `compare` that say how to split and transform a table. See docs/compare.md."""

from typing import Self

from pydantic import model_validator

from lapex.support.settings import Settings
from lapex.user_data.options import Names

FILE_ORDER = "row"
"""`time=row` takes the rows' order as their time, unless a column has that name."""
DECLINED = "none"
"""`groups=none` and `time=none` stop the search for either, unless a column has that name."""
EVERY_COLUMN = "all"
"""`as_is=all` names every column, unless a column has that name."""


class Roles(Settings):
    groups: str | None = None
    time: str | None = None
    log: Names = ()
    as_is: Names = ()
    test: str | None = None
    test_sheet: str | None = None

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.test_sheet and not self.test:
            raise ValueError("test_sheet= picks a sheet of the file in test=, which is missing.")
        return self
