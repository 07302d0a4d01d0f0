"""Writes the reference's results into the docs: the page of results, and a part of the README."""

import pandas as pd

from lapex.pipeline.catalogue import Catalogue
from lapex.pipeline.runs import REFERENCE
from lapex.report import claims_table, discussion, html, page
from lapex.report.answers import Scores
from lapex.report.text_tables import Cell, TextTable
from lapex.support.errors import LapexError

START, END = "<!-- Written by the target `reference`. -->", "<!-- End of the written part. -->"
"""The README has these two lines around its findings."""


def results_page(catalogue: Catalogue, per_seed: Scores, judged: pd.DataFrame) -> str:
    tests = claims_table.worded_tests(catalogue, judged)
    return html.render(
        "results.md",
        parts=page.sections_by_part(catalogue, REFERENCE),
        tables=catalogue.tables,
        revisions=claims_table.REVISIONS,
        discussion=discussion.collect(catalogue, per_seed, tests),
    )


def _table(catalogue: Catalogue, per_seed: Scores) -> str:
    """One table, with the rows that the studies' `findings.py` give for it."""
    modules = [m for m in catalogue.load("findings") if hasattr(m, "beside_thesis")]
    rows = [row for m in modules for row in m.beside_thesis(per_seed)]
    cells = [[Cell(text) for text in row] for row in rows]
    return TextTable("", ["", "Here", "The thesis"], cells).markdown()


def with_findings(readme: str, catalogue: Catalogue, per_seed: Scores) -> str:
    """The README's text, with the part between its two marks written anew."""
    before, start, rest = readme.partition(START)
    _, end, after = rest.partition(END)
    if not (start and end):
        raise LapexError(f"README.md has no place for the findings, between {START} and {END}")
    findings = [
        f"{place}. **{finding.lead}** {' '.join(finding.sentences)}"
        for place, finding in enumerate(discussion.findings(catalogue, per_seed), 1)
    ]
    parts = START, "\n".join(findings), _table(catalogue, per_seed), END
    return before + "\n\n".join(parts) + after
