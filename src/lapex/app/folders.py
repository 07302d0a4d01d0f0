"""Checks that a call can write its results."""

import os
from pathlib import Path

from lapex.support.errors import LapexError

WRITTEN = (".snakemake", "results", "figures", "report")


def check_writable() -> None:
    for name in WRITTEN:
        folder = Path(name) if Path(name).exists() else Path()
        if not os.access(folder, os.W_OK | os.X_OK):
            raise LapexError(
                f"{folder.absolute()} is read-only, and the results go there. Work in a folder "
                "that you can write to."
            )
