"""What jobs cost: the times of the committed runs, and guesses at a device's speed."""

import csv
import math
import re
from pathlib import Path
from typing import NamedTuple

from lapex.support.rates import Rates

START_SECONDS = 3
"""Starting Python, and importing torch or matplotlib."""
RECORDED = Path("workflow/config/seconds.csv")
"""The table of the committed runs' times. The target `reference` writes it."""
GUESSED_CPU = Rates(5e10, 5e-4, 1e-3, 1e-3, "guessed rates (the `benchmark` target measures them)")
TERAFLOPS = {"T4": 3.4, "3090": 15, "4090": 15, "A100": 30, "H100": 60, "H200": 60}
"""Guesses at what a card sustains on these networks, from its peak arithmetic rate."""
RUNTIME_MARGIN, RUNTIME_SLACK_MINUTES = 3, 15
"""A cluster's time limit is this many times the estimate, plus this much."""

JobName = tuple[str, str, str]
"""A job's problem, explorer and stage, as in the path of its per-run file."""


class Recorded(NamedTuple):
    seconds: float
    """For one seed."""
    has_current_settings: bool


def read_recorded(checkout: Path) -> dict[JobName, Recorded]:
    if not (checkout / RECORDED).exists():  # its own job is about to write it
        return {}
    with (checkout / RECORDED).open(encoding="utf-8", newline="") as file:
        return {
            (row["problem"], row["explorer"], row["stage"]): Recorded(
                float(row["seconds"]), row["has_current_settings"] == "True"
            )
            for row in csv.DictReader(file)
        }


def guessed_gpu(card: str | None) -> Rates:
    model = next((name for name in TERAFLOPS if re.search(rf"\b{name}\b", card or "")), "3090")
    source = (
        f"a GPU as fast as the {model}, at a guessed {TERAFLOPS[model]:g} TFLOP/s (the "
        "`check_gpu` target measures yours)"
    )
    return Rates(1e12 * TERAFLOPS[model], 4e-4, 4e-4, 4e-4, source)


def time_limit_minutes(seconds: float) -> int:
    return math.ceil(RUNTIME_MARGIN * seconds / 60) + RUNTIME_SLACK_MINUTES
