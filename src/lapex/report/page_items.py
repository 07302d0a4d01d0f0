"""What the report's template shows of each table, figure and video."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from lapex import records
from lapex.pipeline.catalogue import Catalogue
from lapex.pipeline.runs import REFERENCE
from lapex.pipeline.study import Item
from lapex.report import html, layout, table_files
from lapex.report.page_inputs import PageContext, videos

Entry = dict[str, object]


def entries(catalogue: Catalogue, files: Sequence[Path], context: PageContext) -> dict[str, Entry]:
    """Each item's entry, by its name."""
    is_linked = context["folder"] == REFERENCE
    found: dict[str, Entry] = defaultdict(dict)
    for file in files:
        entry = found[file.stem]
        if file.suffix == ".csv":
            entry["csv"] = (file.name, html.link(file)) if is_linked else html.download(file)
        elif file.suffix in (".png", ".gif"):
            entry["image"] = html.link(file) if is_linked else html.image(file)
        elif file.suffix == ".pdf" and is_linked:
            entry["pdf"] = html.link(file)
        if file.suffix == ".csv" and file.stem in catalogue.tables:
            entry |= _table(catalogue.tables[file.stem], file, context)

    described = videos(catalogue)
    for stem, entry in found.items():
        entry |= {"stem": stem, "is_missing": stem in context["missing"]}
        entry["command"] = _command("videos" if stem in described else stem, context)
        if stem in catalogue.figures:
            figure = catalogue.figures[stem].load()
            entry |= {"title": figure.TITLE, "caption": figure.CAPTION}
        elif stem in described:
            entry |= {"title": described[stem].title, "caption": described[stem].caption}
    return found


def _command(target: str, context: PageContext) -> str:
    """One command rebuilds all of the reference, so its items have none of their own."""
    if context["folder"] == REFERENCE:
        return ""
    return f"{context['command']} {target} --cores all --config scale={context['folder']}"


def _has_thesis_values(grid: layout.Grid) -> bool:
    return any(cell.thesis for _, _, cells in grid.rows for cell in cells)


def _table(table: Item, path: Path, context: PageContext) -> Entry:
    module, results = table.load(), table_files.read(path)
    committed_paths, settings = context["reference"].get(table.stem, ([], {}))
    if committed_paths:
        per_seed = table_files.gather(module, [*map(records.read, committed_paths)], settings)
        committed = table_files.build(module, table.stem, per_seed, list_all=False)
        results = layout.with_reference(results, committed)

    # Of a table of the thesis, the page shows the main part and folds the whole away.
    whole = layout.grids(results, module.panels(results))
    short = module.for_paper(results) if hasattr(module, "for_paper") else whole
    main = list(filter(_has_thesis_values, short)) or whole
    return {
        "title": module.TITLE,
        "caption": module.CAPTION,
        "grids": main,
        "whole": whole if main != whole else [],
        "notes": layout.notes(results),
    }
