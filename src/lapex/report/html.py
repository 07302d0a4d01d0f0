"""Helpers for HTML pages: rendering templates, embedding files and listing provenance."""

import base64
import gzip
from collections import defaultdict
from pathlib import Path

import jinja2

from lapex.records import Header
from lapex.report.names import label, title_of
from lapex.support.durations import in_words

LONGEST_PLAIN_CSV = 60_000


def render(template: str, **values: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("lapex.report"),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["title_of"] = title_of
    return environment.get_template(template).render(**values)


def _data_uri(media: str, data: bytes) -> str:
    return f"data:{media};base64,{base64.b64encode(data).decode()}"


def image(path: Path) -> str:
    """An image as a data URI."""
    return _data_uri(f"image/{path.suffix[1:]}", path.read_bytes())


def download(path: Path) -> tuple[str, str]:
    """The file name and data URI for a link to a CSV file. A long file is compressed."""
    data = path.read_bytes()
    if len(data) > LONGEST_PLAIN_CSV:
        return f"{path.name}.gz", _data_uri("application/gzip", gzip.compress(data, mtime=0))
    return path.name, _data_uri("text/csv", data)


def link(path: Path) -> str:
    """The address of a file of the checkout, from a page in report/<folder>."""
    return f"../../{path.as_posix()}"


def provenance(headers: list[Header]) -> dict[str, object]:
    """The time, commit and hardware of each problem's runs, and the library versions used."""
    groups = defaultdict(list)
    for header in headers:
        groups[header["scale"], header["problem"]].append(header)

    def commit(header: Header) -> str:
        if not header["commit"]:
            return "none recorded"
        return header["commit"][:10] + (" with uncommitted changes" if header["modified"] else "")

    rows = [
        {
            "Problem": label(problem),
            "Scale": scale,
            "Jobs": len(group),
            "Job time": in_words(sum(header["seconds"] for header in group)),
            "Commit": ", ".join(sorted({commit(header) for header in group})),
            "Hardware": ", ".join(
                sorted({h["hardware"]["gpu"] or h["hardware"]["cpu"] for h in group})
            ),
        }
        for (scale, problem), group in groups.items()
    ]
    versions = {f"{name} {number}" for h in headers for name, number in h["versions"].items()}
    return {"rows": rows, "versions": sorted(versions)}
