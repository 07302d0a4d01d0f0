"""Collects the generated text: the findings, and each section's discussion and verdicts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from lapex.pipeline.catalogue import Catalogue
from lapex.pipeline.study import Section
from lapex.records import Record
from lapex.report import scores
from lapex.report.answers import TIMINGS, Finding, Scores
from lapex.report.claims_table import WordedTest


class Discussion(NamedTuple):
    findings: list[Finding]
    paragraphs: dict[str, list[str]]
    """By the id of each section that has a discussion. A list is empty if runs are lacking."""
    claims: dict[str, list[list[WordedTest]]]
    """By the id of each section. Each inner list has the tests of one statement."""


def read_scores(files: Iterable[Path], timings: Iterable[Record]) -> Scores:
    per_seed = {file.stem: scores.read(file) for file in files}
    return per_seed | {TIMINGS: scores.gather_from_headers(timings)}


def _claims_in(section: Section, tests: Sequence[WordedTest]) -> list[list[WordedTest]]:
    by_statement = defaultdict(list)
    for test in tests:
        if test["problem"] in section.claims_on:
            by_statement[test["statement"]].append(test)
    return list(by_statement.values())


def findings(catalogue: Catalogue, per_seed: Scores) -> list[Finding]:
    """A finding that has too few runs is left out."""
    modules = catalogue.load("findings")
    return [finding for module in modules for finding in module.findings(per_seed) if finding]


def collect(catalogue: Catalogue, per_seed: Scores, tests: Sequence[WordedTest] = ()) -> Discussion:
    paragraphs = {}
    for module in catalogue.load("answers"):
        for section, written in module.answers(per_seed).items():
            paragraphs[section] = list(filter(None, written))
    claims = {section.id: _claims_in(section, tests) for section in catalogue.sections}
    return Discussion(findings(catalogue, per_seed), paragraphs, claims)
