"""Joins the parts of a run that is too long for one job."""

from collections.abc import Sequence

from lapex import records
from lapex.pipeline.job import Job
from lapex.pipeline.provenance import Provenance
from lapex.records import Arrays, Record
from lapex.support.specs import RunSpec

LISTED = ("results", "diverged")
"""The fields of a header that have an item for each problem or seed."""


def joined(job: Job[RunSpec], kind: str, paths: Sequence[str]) -> Record:
    """The record that one job would have made of all the parts. Its time is their sum."""
    parts = [records.read(path, kind) for path in paths]
    arrays: Arrays = {}
    for part in parts:
        arrays |= part.arrays
    lists = {
        field: [item for part in parts for item in part.header[field]]
        for field in LISTED
        if field in parts[0].header
    }
    seconds = sum(part.header["seconds"] for part in parts)
    return Record(kind, Provenance(job).header(earlier_seconds=seconds) | lists, arrays)
