"""The report: one HTML file that holds every table and figure, and works offline."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from lapex import records
from lapex.reporting import html, layout, scores, table_files
from lapex.reporting.names import SCALE_NOTES, scale_note
from lapex.studies.benchmark import table as benchmark
from lapex.studies.exploration.videos import VIDEOS
from lapex.workflow import claims as claim_files
from lapex.workflow import headlines
from lapex.workflow.catalogue import FIGURES, STUDIES, TABLES
from lapex.workflow.rule_graph import rule_graph

OPENING_FIGURE = "figure_s_18"
SECTIONS = [section for study in STUDIES for section in study.sections]
TEXTS = Path(__file__).parent / "templates/texts.yaml"


def render(
    item_paths: Sequence[str], context: dict[str, Any], progress: dict[str, int] | None = None
) -> str:
    """`item_paths` are the files of the scores, tables, figures and videos.

    `context` is from `report_inputs.context`. The report of an unfinished run has `progress`.
    """
    folder = context["folder"]
    items: dict[str, dict[str, Any]] = defaultdict(dict)
    per_seed = {}
    for item in map(Path, item_paths):
        if item.parent.name == "scores":
            per_seed[item.stem] = scores.read(item)
            continue
        if item.suffix == ".csv":
            items[item.stem]["csv"] = html.download(item)
        elif item.suffix in (".png", ".gif"):
            items[item.stem]["image"] = html.image(item)
        if item.suffix == ".csv" and item.stem in TABLES:
            items[item.stem] |= _table(item, context["reference"].get(item.stem))
        elif item.name == "claims.csv":
            claims = claim_files.worded_rows(claim_files.read(item), context["outdated"])
    for stem, entry in items.items():
        command = f"{context['command']} {_arguments(stem, folder)}"
        entry |= {"stem": stem, "command": command, "is_missing": stem in context["missing"]}
        if stem in FIGURES:
            entry |= {"title": FIGURES[stem].load().TITLE, "caption": FIGURES[stem].load().CAPTION}
        elif stem in VIDEOS:
            entry |= {"title": VIDEOS[stem].title, "caption": VIDEOS[stem].caption}

    headers = [records.read(run).header for run in context["runs"]]
    benchmarks = [records.read(run) for run in context["benchmark"]]
    is_smoke, present = folder == "smoke", {folder, *(header["scale"] for header in headers)}
    timings = [] if is_smoke else headlines.speed(benchmarks)
    return html.render(
        "report.html",
        "lapex.workflow",
        folder=folder,
        overridden=context["overridden"],
        outdated=context["outdated"],
        command=context["command"],
        progress=progress,
        texts=yaml.safe_load(TEXTS.read_bytes()),
        sections=[section for section in SECTIONS if section.is_in_all or folder == "reference"],
        entries=items,
        scales=[scale for scale in SCALE_NOTES if scale in present],
        scale_notes=SCALE_NOTES,
        opening_figure=OPENING_FIGURE,
        headlines=headlines.headlines(per_seed, claims, timings),
        answers=headlines.answers(per_seed, claims),
        no_answer="Smoke runs give no findings." if is_smoke else "There are too few runs to say.",
        timings=timings,
        has_reference=any(paths for paths, _ in context["reference"].values()),
        claims=[claim for claim in claims if not claim["is_of_slides"]],
        slides_claims=[claim for claim in claims if claim["is_of_slides"]],
        claims_caption=claim_files.CAPTION,
        revisions=claim_files.REVISIONS,
        benchmark={
            "caption": benchmark.caption(benchmarks),
            "panels": benchmark.panels(benchmarks),
            "is_committed": any("/reference/" in run for run in context["benchmark"]),
        },
        departures=context["departures"],
        graph=rule_graph(context["snakefile"]),
        provenance=html.provenance(headers),
    )


def _arguments(stem: str, folder: str) -> str:
    if folder == "reference":
        return "reference --cores all"
    target = "videos" if stem.startswith("video") else stem
    return f"{target} --cores all --config scale={folder}"


def _table(path: Path, reference: tuple[list[str], dict[str, Any]] | None) -> dict[str, Any]:
    """`reference` gives the committed runs behind the same table, and the table's settings."""
    module, results = TABLES[path.stem].load(), table_files.read(path)
    if reference and reference[0]:
        per_seed = table_files.gather(module, [*map(records.read, reference[0])], reference[1])
        committed = table_files.build(module, path.stem, per_seed, list_all=False)
        results = layout.with_reference(results, committed)
    return {
        "title": module.TITLE,
        "caption": f"{module.CAPTION} {scale_note(results.scale) or 'Not run.'}",
        "grids": layout.grids(results, module.panels(results)),
        "notes": layout.notes(results),
    }
