"""What every page is made with: the templates, embedded files, and the runs' provenance."""

import base64
from collections import defaultdict
from pathlib import Path
from typing import Any

import jinja2

from lapex.durations import in_words
from lapex.reporting.names import label, title_of

MEDIA = {".png": "image/png", ".gif": "image/gif", ".csv": "text/csv"}


def render(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("lapex.reporting"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["title_of"] = title_of
    return environment.get_template(template).render(**values)


def data_uri(path: Path) -> str:
    return f"data:{MEDIA[path.suffix]};base64,{base64.b64encode(path.read_bytes()).decode()}"


def provenance(headers: list[dict[str, Any]]) -> dict[str, Any]:
    """For each problem, what its runs cost and where they came from."""
    groups = defaultdict(list)
    for header in headers:
        groups[header["scale"], header["problem"]].append(header)

    def commit(header: dict[str, Any]) -> str:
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
