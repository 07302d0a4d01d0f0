"""Tabulates how long the committed runs took, so that a call can say what it will cost."""

from collections import defaultdict
from statistics import median

import pandas as pd

from lapex import records
from lapex.pipeline.costs import JobName
from lapex.pipeline.plan import Plan
from lapex.pipeline.reference import has_current_settings
from lapex.pipeline.runs import REFERENCE, RunFile, reference_files


def _seconds_per_seed(file: RunFile) -> float:
    """A run that shared its core counts its processor time, if it recorded that."""
    header = records.read_header(file.path(REFERENCE))
    seconds: float = header.get("processor_seconds") or header["seconds"]
    return seconds / len(header["seeds"])


def tabulate(plan: Plan) -> str:
    """The CSV text, with the median over each job's seeds. `plan` is the laptop scale's."""
    files_of: dict[JobName, list[RunFile]] = defaultdict(list)
    for file in reference_files():
        if file.scale == plan.scale:
            files_of[file.problem, file.explorer, file.stage].append(file)
    rows = [
        (*name, median(map(_seconds_per_seed, files)), has_current_settings(plan, files[0]))
        for name, files in files_of.items()
    ]
    columns = ["problem", "explorer", "stage", "seconds", "has_current_settings"]
    return pd.DataFrame(rows, columns=columns).to_csv(index=False, float_format="%.1f")
