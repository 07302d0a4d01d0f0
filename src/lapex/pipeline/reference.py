"""What the committed reference lacks, and which of the user's finished runs may join it."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from lapex import records
from lapex.pipeline.plan import Plan
from lapex.pipeline.runs import REFERENCE, RunFile
from lapex.pipeline.selection import Selection
from lapex.pipeline.status import Status, status_of
from lapex.support.errors import LapexError


def _runs(plan: Plan) -> list[list[RunFile]]:
    """The selected files, grouped by run. A run joins the reference whole or not at all."""
    if plan.scale == "smoke":
        raise LapexError("Smoke runs never join the reference: their numbers mean nothing.")
    if changed := plan.changed_sections:
        raise LapexError(
            f"The reference holds runs at a scale's own settings, and '{changed[0]}' is "
            f"overridden. Make the change in workflow/config/{plan.scale}.yaml instead."
        )
    runs = defaultdict(list)
    for file in plan.selected(plan.grid(Selection(), for_reference=True)):
        runs[file.run].append(file)
    return list(runs.values())


def has_current_settings(plan: Plan, file: RunFile, folder: str = REFERENCE) -> bool:
    """Whether results/<folder> has the file, with the settings that this plan would give it."""
    job = plan.job(replace(file, scale=plan.scale))
    return status_of(job, file.path(folder), settings_only=True) is Status.CURRENT


def _is_whole(plan: Plan, folder: str, files: list[RunFile]) -> bool:
    """Whether results/<folder> has all of a run's files, at today's settings and from one run."""
    if not all(has_current_settings(plan, file, folder) for file in files):
        return False
    return len({records.read_header(file.path(folder))["origin"] for file in files}) == 1


def missing(plan: Plan) -> list[str]:
    """The paths to make in results/<scale> for the runs that the reference lacks."""
    lacking = [files for files in _runs(plan) if not _is_whole(plan, REFERENCE, files)]
    return [file.path(plan.scale) for files in lacking for file in plan.in_all(files)]


def update(plan: Plan) -> str:
    """Copy the finished runs byte for byte, and say what was done."""
    runs = _runs(plan)
    finished = [files for files in runs if _is_whole(plan, plan.scale, files)]
    uncommitted = 0
    for files in finished:
        uncommitted += any(records.read(f.path(plan.scale)).header["modified"] for f in files)
        for file in files:
            with records.atomically(file.path(REFERENCE)) as scratch:
                scratch.write_bytes(Path(file.path(plan.scale)).read_bytes())
        for other in Path(files[0].path(REFERENCE)).parent.glob("*.npz"):
            if other.stem not in {file.stage for file in files}:
                other.unlink()  # an earlier run's checkpoint that this scale no longer has
    message = (
        f"Copied {len(finished)} of the {len(runs)} {plan.scale} runs into the reference. "
        "Any others are unfinished, or were made at other settings."
    )
    if uncommitted:
        message += f" {uncommitted} came from uncommitted code, and are marked so."
    return message
