"""The report. A user's is one HTML file, and the committed one links to the committed figures."""

from collections.abc import Sequence
from pathlib import Path

import yaml

from lapex import records
from lapex.pipeline.catalogue import Catalogue
from lapex.pipeline.runs import REFERENCE
from lapex.pipeline.study import Part, Section
from lapex.report import claims_table, discussion, html, page_items
from lapex.report.names import SCALE_NOTES
from lapex.report.page_inputs import PageContext

TEXTS = Path(__file__).parent / "templates/texts.yaml"


def sections_by_part(catalogue: Catalogue, folder: str) -> dict[Part, list[Section]]:
    shown = [section for section in catalogue.sections if section.is_in_all or folder == REFERENCE]
    return {part: [section for section in shown if section.part is part] for part in Part}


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
    is_smoke = folder == "smoke"
    items = [file for file in files if file.parent.name != "scores"]
    (judged,) = (claims_table.read(file) for file in items if file.name == "claims.csv")
    tests = claims_table.worded_tests(catalogue, judged, context["outdated"])

    timings = [records.read(run) for run in context["timings"]]
    score_files = [file for file in files if file.parent.name == "scores"]
    per_seed = discussion.read_scores(score_files, [] if is_smoke else timings)
    (timing_module,) = catalogue.load("timings")
    headers = [records.read_header(run) for run in context["runs"]]
    return html.render(
        "report.html",
        context=context,
        progress=progress,
        texts=yaml.safe_load(TEXTS.read_bytes()),
        parts=sections_by_part(catalogue, folder),
        entries=page_items.entries(catalogue, items, context),
        scale_note=SCALE_NOTES.get(folder, ""),
        opening_figure=next(s.opening_figure for s in catalogue.studies if s.opening_figure),
        discussion=discussion.collect(catalogue, per_seed, tests),
        no_answer="Smoke runs give no findings." if is_smoke else "There are too few runs to say.",
        timings=timing_module.summarise(timings),
        timings_are_committed=any("/reference/" in run for run in context["timings"]),
        has_reference=any(paths for paths, _ in context["reference"].values()),
        claims_caption=claims_table.CAPTION,
        revisions=claims_table.REVISIONS,
        provenance=html.provenance(headers),
    )
