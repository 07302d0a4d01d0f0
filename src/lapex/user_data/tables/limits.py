"""The limits on a table's size. Each format checks them before it spends the memory."""

from lapex.support.errors import LapexError

LIMITS = {"bytes": 500_000_000, "rows": 2_000_000, "columns": 2_000, "cells": 50_000_000}
MOST_PADDING = 1_000_000
"""A stray cell may stretch a table by this many empty cells."""
REMEDY = "Save it as CSV in UTF-8, as Excel or as Parquet."


def check_limits(**counts: int) -> None:
    counts["cells"] = counts.get("rows", 0) * counts.get("columns", 0)
    for unit, count in counts.items():
        if count > (most := LIMITS[unit]):
            raise LapexError(f"it has {count:,} {unit}, and the limit is {most:,}. Use a part.")
