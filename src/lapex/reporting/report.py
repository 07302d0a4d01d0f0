"""The report: one HTML file that holds every table and figure, and works offline."""

import base64
from collections import defaultdict
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import yaml

from lapex import records
from lapex.durations import in_words
from lapex.jobs.harness import Job
from lapex.reporting import benchmark, layout, table_files
from lapex.reporting.names import label, scale_note, title_of


def write_report(job: Job) -> None:
    study = job.wildcards.study
    texts = yaml.safe_load(files("lapex.reporting").joinpath("templates/texts.yaml").read_bytes())
    items = {}
    for path in map(Path, [*job.input.tables, *job.input.figures]):
        if path.suffix == ".csv":
            items[path.stem] = _table(path)
        elif path.suffix == ".png":
            items[path.stem] = texts["figures"][path.stem] | {"image": _data_uri(path, "image/png")}
    for stem, item in items.items():
        item |= {"stem": stem, "name": title_of(stem), "command": _command(stem, study)}

    headers = [records.read(path).header for path in job.input.runs]
    benchmarks = [records.read(path) for path in job.input.benchmark]
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("lapex.reporting"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("report.html").render(
        study=study,
        scale_note=scale_note([study, *(header["scale"] for header in headers)]),
        sections=[s | {"entries": [items[stem] for stem in s["stems"]]} for s in texts["sections"]],
        benchmark={
            "caption": benchmark.caption(benchmarks),
            "panels": benchmark.panels(benchmarks),
            "is_committed": any("/reference/" in path for path in job.input.benchmark),
        },
        departures=job.params.departures,
        provenance=_provenance(headers),
    )
    records.write_text(job.output[0], page)


def _data_uri(path: Path, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"


def _command(stem: str, study: str) -> str:
    if study == "reference":
        return "./run snakemake reference --cores all"
    return f"./run snakemake {stem} --cores all --config scale={study}"


def _table(path: Path) -> dict[str, Any]:
    module, results = table_files.table_module(path.stem), table_files.read(path)
    return {
        "title": module.TITLE,
        "caption": f"{module.CAPTION} {scale_note(results.scale) or 'Not run.'}",
        "grids": layout.grids(results, module.panels(results)),
        "notes": layout.notes(results),
        "csv": _data_uri(path, "text/csv"),
    }


def _provenance(headers: list[dict[str, Any]]) -> dict[str, Any]:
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
