"""The report: one HTML file that holds every table and figure, and works offline."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lapex import records
from lapex.jobs.harness import Job
from lapex.planning import captions
from lapex.planning.needs import TABLES
from lapex.reporting import benchmark, html, layout, scores, table_files
from lapex.reporting.claims import files as claim_files
from lapex.reporting.names import scale_note
from lapex.reporting.rule_graph import rule_graph

VERDICTS = ("supported", "contradicted", "inconclusive", "not run")


def write_report(job: Job) -> None:
    write(job.output[0], job.input.parts, job.params.context)


def write(
    path: records.PathLike,
    item_paths: Sequence[str],
    context: dict[str, Any],
    progress: dict[str, int] | None = None,
) -> None:
    """`context` is from `lapex.planning.pages`. A report of an unfinished study has `progress`."""
    study = context["study"]
    texts = captions.texts()
    items: dict[str, dict[str, Any]] = defaultdict(dict)
    for item in map(Path, item_paths):
        if item.suffix == ".csv":
            items[item.stem]["csv"] = html.download(item)
        elif item.suffix in (".png", ".gif"):
            items[item.stem]["image"] = html.image(item)
        if item.suffix == ".csv" and item.stem in TABLES:
            items[item.stem] |= _table(item, context["reference"].get(item.stem))
        elif item.name == "claims.csv":
            claims = claim_files.in_words(claim_files.read(item))
    for stem, entry in items.items():
        entry["is_missing"] = stem in context["missing"]
        entry |= texts["figures"].get(stem, {}) | {
            "stem": stem,
            "command": f"{context['command']} {_arguments(stem, study)}",
        }

    headers = [records.read(run).header for run in context["runs"]]
    benchmarks = [records.read(run) for run in context["benchmark"]]
    page = html.render(
        "report.html",
        study=study,
        overridden=context["overridden"],
        outdated=context.get("outdated", {}),
        command=context["command"],
        progress=progress,
        texts=texts,
        entries=items,
        scale_note=scale_note([study, *(header["scale"] for header in headers)]),
        has_reference=any(paths for paths, _ in context["reference"].values()),
        claims=claims,
        claims_caption=claim_files.CAPTION,
        tally={verdict: sum(row["verdict"] == verdict for row in claims) for verdict in VERDICTS},
        benchmark={
            "caption": benchmark.caption(benchmarks),
            "panels": benchmark.panels(benchmarks),
            "is_committed": any("/reference/" in run for run in context["benchmark"]),
        },
        departures=context["departures"],
        graph=rule_graph(context["snakefile"]),
        provenance=html.provenance(headers),
    )
    records.write_text(path, page)


def _arguments(stem: str, study: str) -> str:
    if study == "reference":
        return "reference --cores all"
    target = "videos" if stem.startswith("video") else stem
    return f"{target} --cores all --config scale={study}"


def _table(path: Path, reference: tuple[list[str], dict[str, Any]] | None) -> dict[str, Any]:
    """`reference` gives the committed runs behind the same table, and their coverage steps."""
    module, results = table_files.table_module(path.stem), table_files.read(path)
    if reference and reference[0]:
        per_seed = scores.gather(map(records.read, reference[0]), reference[1])
        results = layout.with_reference(results, table_files.build(path.stem, per_seed, False))
    return {
        "title": module.TITLE,
        "caption": f"{module.CAPTION} {scale_note(results.scale) or 'Not run.'}",
        "grids": layout.grids(results, module.panels(results)),
        "notes": layout.notes(results),
    }
