"""Whether a stored result is current. Everything that needs to know asks `status_of`.

A job's outputs store its params in their header. So the answer needs none of Snakemake's records,
which often aren't copied with the results.
"""

from enum import Enum

from lapex import records
from lapex.pipeline.stage import Stage
from lapex.records import Header
from lapex.support.errors import Damaged


class Status(Enum):
    """Each value completes the sentence "Its results will be made again, because …"."""

    CURRENT = ""
    MISSING = "they are missing"
    DAMAGED = "a file is damaged"
    UNRECORDED = "nothing says how they were made"
    SETTINGS = "their settings changed"
    SEEDS = "their seeds changed"
    CODE = "their code changed"
    INPUTS_CODE = "their inputs' code changed"
    LIBRARIES = "a library has another version"


def status_of(job: Stage, path: str, *, settings_only: bool = False) -> Status:
    """Compare the file at `path` with what `job` would write today.

    `settings_only` is for the reference, whose runs stay when the code or a library changes.
    """
    try:
        header = records.read_header(path) if settings_only else records.read(path).header
    except FileNotFoundError:
        return Status.MISSING
    except Damaged:
        return Status.DAMAGED
    if "seeds" not in header:  # a saved model, for example
        return Status.UNRECORDED
    if not _has_spec_of(job, header):
        return Status.SETTINGS
    if settings_only:
        return Status.CURRENT
    for param, today, status in (
        ("seeds", job.seeds(), Status.SEEDS),
        ("code", job.code(), Status.CODE),
        ("inputs_code", job.inputs_code(), Status.INPUTS_CODE),
        ("libraries", job.libraries(), Status.LIBRARIES),
    ):
        if header.get(param) != today:
            return status
    return Status.CURRENT


def _has_spec_of(job: Stage, header: Header) -> bool:
    """The stored spec is parsed first, so that a setting which is newer than it has its default."""
    spec = job.spec()
    try:
        stored = spec.from_stored(header.get("settings", {}))
    except ValueError:
        return False
    return stored == spec or stored.model_dump_json() == spec.model_dump_json()  # NaN isn't itself
