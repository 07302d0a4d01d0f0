"""The report: one HTML file that holds every table and figure, and works offline."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import yaml

from lapex import records
from lapex.pipeline.catalogue import Catalogue
from lapex.pipeline.runs import REFERENCE
from lapex.pipeline.study import Item
from lapex.report import claims_table, headlines, html, layout, scores, table_files
from lapex.report.names import SCALE_NOTES, scale_note
from lapex.report.page_inputs import PageContext, videos

TEXTS = Path(__file__).parent / "templates/texts.yaml"

Entry = dict[str, object]
"""What the template shows of one table, figure or video."""


def render(
    catalogue: Catalogue,
    paths: Sequence[str],
    context: PageContext,
    progress: dict[str, int] | None = None,
) -> str:
    """`paths` are the files of the scores, tables, figures and videos.

    The report of an unfinished run has `progress`.
    """
    folder, files = context["folder"], [Path(path) for path in paths]
    per_seed = {file.stem: scores.read(file) for file in files if file.parent.name == "scores"}
    items = [file for file in files if file.parent.name != "scores"]
    (judged,) = (claims_table.read(file) for file in items if file.name == "claims.csv")
    tests = claims_table.worded_tests(catalogue, judged, context["outdated"])
    headers = [records.read_header(run) for run in context["runs"]]
    is_smoke, present = folder == "smoke", {folder, *(header["scale"] for header in headers)}
    (timing_module,) = catalogue.load("timings")
    timings = timing_module.summarise([records.read(run) for run in context["timings"]])
    speed = [] if is_smoke else timings.sentences
    return html.render(
        "report.html",
        folder=folder,
        overridden=context["overridden"],
        outdated=context["outdated"],
        command=context["command"],
        progress=progress,
        texts=yaml.safe_load(TEXTS.read_bytes()),
        sections=[s for s in catalogue.sections if s.is_in_all or folder == REFERENCE],
        entries=_entries(catalogue, items, context),
        scales=[scale for scale in SCALE_NOTES if scale in present],
        scale_notes=SCALE_NOTES,
        opening_figure=next(s.opening_figure for s in catalogue.studies if s.opening_figure),
        headlines=headlines.headlines(catalogue, per_seed, tests, speed),
        answers=headlines.answers(catalogue, per_seed, tests),
        no_answer="Smoke runs give no findings." if is_smoke else "There are too few runs to say.",
        speed=speed,
        timings=timings,
        timings_are_committed=any("/reference/" in run for run in context["timings"]),
        has_reference=any(paths for paths, _ in context["reference"].values()),
        claims=[test for test in tests if not test["is_of_slides"]],
        slides_claims=[test for test in tests if test["is_of_slides"]],
        claims_caption=claims_table.CAPTION,
        revisions=claims_table.REVISIONS,
        departures=context["departures"],
        provenance=html.provenance(headers),
    )


def _entries(catalogue: Catalogue, files: Sequence[Path], context: PageContext) -> dict[str, Entry]:
    entries: dict[str, Entry] = defaultdict(dict)
    for file in files:
        if file.suffix == ".csv":
            entries[file.stem]["csv"] = html.download(file)
        elif file.suffix in (".png", ".gif"):
            entries[file.stem]["image"] = html.image(file)
        if file.suffix == ".csv" and file.stem in catalogue.tables:
            entries[file.stem] |= _table(catalogue.tables[file.stem], file, context)
    described = videos(catalogue)
    for stem, entry in entries.items():
        target = "videos" if stem in described else stem
        command = f"{context['command']} {_arguments(target, context['folder'])}"
        entry |= {"stem": stem, "command": command, "is_missing": stem in context["missing"]}
        if stem in catalogue.figures:
            figure = catalogue.figures[stem].load()
            entry |= {"title": figure.TITLE, "caption": figure.CAPTION}
        elif stem in described:
            entry |= {"title": described[stem].title, "caption": described[stem].caption}
    return entries


def _arguments(target: str, folder: str) -> str:
    if folder == REFERENCE:
        return "reference --cores all"
    return f"{target} --cores all --config scale={folder}"


def _table(table: Item, path: Path, context: PageContext) -> Entry:
    module, results = table.load(), table_files.read(path)
    committed_paths, settings = context["reference"].get(table.stem, ([], {}))
    if committed_paths:
        per_seed = table_files.gather(module, [*map(records.read, committed_paths)], settings)
        committed = table_files.build(module, table.stem, per_seed, list_all=False)
        results = layout.with_reference(results, committed)
    return {
        "title": module.TITLE,
        "caption": f"{module.CAPTION} {scale_note(results.scale) or 'Not run.'}",
        "grids": layout.grids(results, module.panels(results)),
        "notes": layout.notes(results),
    }
