"""The report's sentences about the verdicts. The studies write the others."""

from collections import Counter

import pandas as pd

from lapex.pipeline.catalogue import Catalogue
from lapex.pipeline.runs import FEWEST_RUNS, SCALES
from lapex.report.answers import Headline, Scores, in_a_list, span
from lapex.report.claims_table import WordedTest

Tests = list[WordedTest]
"""A claim has one for each of its tests and scales."""

MOST_QUOTED = 5
"""A longer list of claims is left to the table of claims."""


def at_largest_scale(tests: Tests) -> Tests:
    largest: dict[str, WordedTest] = {}
    for test in sorted(tests, key=lambda test: [*SCALES, ""].index(test["scale"])):
        largest.setdefault(test["claim"], test)
    return [test for test in tests if largest[test["claim"]] is test]


def _quoted(tests: Tests, verdict: str) -> str:
    """A colon and the claims with this verdict, to end a sentence with. Empty if there are many.

    A claim is quoted once. If only some of its tests have the verdict, the quote names those.
    """
    quotes = []
    for statement in dict.fromkeys(t["statement"] for t in tests if t["verdict"] == verdict):
        own = [test for test in tests if test["statement"] == statement]
        splits = [test["split"] for test in own if test["verdict"] == verdict]
        where = f" (on {in_a_list(splits)})" if len(splits) < len(own) else ""
        quotes.append(f"“{statement}”{where}")
    return f": {in_a_list(quotes)}" if 0 < len(quotes) <= MOST_QUOTED else ""


def _with_verdict(tests: Tests, verdict: str) -> set[str]:
    """The claims that have this verdict in any of their tests."""
    return {test["statement"] for test in tests if test["verdict"] == verdict}


def _claims(tests: Tests) -> Headline:
    sentences, points = [], []
    for chapter in (3, 4):
        part = [test for test in tests if test["is_in_chapter_3"] == (chapter == 3)]
        if all(test["verdict"] == "not run" for test in part):
            continue
        claims = {test["statement"] for test in part}
        held = claims - {test["statement"] for test in part if test["verdict"] != "supported"}
        failed = _with_verdict(part, "contradicted")
        unreproduced = _with_verdict(part, "not reproduced") - failed
        counts = [f"{len(held)} of {len(claims)} claims held in every test"]
        if failed:
            counts.append(f"{len(failed)} failed a test")
        if unreproduced:
            counts.append(f"{len(unreproduced)} could not be reproduced with small networks")
        counts.append(f"{len(claims - held - failed - unreproduced)} stayed unsettled")
        sentences.append(f"In chapter {chapter}, {in_a_list(counts)}.")
        if quoted := _quoted([test for test in part if test["statement"] in held], "supported"):
            points.append(f"Held in chapter {chapter}{quoted}.")
        if quoted := _quoted(part, "contradicted"):
            points.append(f"Failed in chapter {chapter}{quoted}.")
        if quoted := _quoted(part, "not reproduced"):
            points.append(f"Not reproduced in chapter {chapter}{quoted}.")
    return Headline("Which claims held", sentences, "claims", points)


def _trust(tests: Tests) -> Headline:
    """How many of the tests on exploration have a verdict."""
    run = [test for test in tests if test["explores"] and test["runs"]]
    sentences = []
    if (scales := {test["scale"] for test in run}) == {"laptop"}:
        sentences.append("It is a guide to small networks only.")
    elif "laptop" in scales:
        sentences.append("Some of its tests are of small networks only.")
    if run:
        decided = sum(test["verdict"] != "inconclusive" for test in run)
        seeds = span(pd.Series([test["runs"] for test in run]), 0)
        sentences.append(
            f"With {seeds} seeds, {decided} of {len(run)} tests of exploration reach a verdict."
        )
    if supported := [test for test in run if test["verdict"] == "supported"]:
        sentences.append(f"The thesis is supported in {len(supported)} of those.")
    if any(test["revision"] for test in run):
        sentences.append("Some tests were revised or added after runs had been seen.")
    return Headline("How far to trust chapter 4", sentences, "chapter-4-claims")


def headlines(
    catalogue: Catalogue, scores: Scores, tests: Tests, timings: list[str]
) -> list[Headline]:
    """The findings of the first screen. One that has too few runs is left out."""
    modules = [m for m in catalogue.load("answers") if hasattr(m, "headlines")]
    tests = [test for test in at_largest_scale(tests) if not test["is_of_slides"]]
    found = [_claims(tests), *(line for module in modules for line in module.headlines(scores))]
    found += [_trust(tests), Headline("Speed, a finding of ours", timings, "speed")]
    return [headline for headline in found if headline.sentences]


def _slides(tests: Tests) -> list[str]:
    """Each of the slides' claims has one test."""
    judged = [test for test in tests if test["is_of_slides"] and test["runs"] >= FEWEST_RUNS]
    verdicts = Counter(test["verdict"] for test in judged)
    if not verdicts:
        return []
    counts = in_a_list(f"{count} {verdict}" for verdict, count in verdicts.most_common())
    text = f"Apart from the thesis's, {verdicts.total()} claims were tested: {counts}."
    if quoted := _quoted(judged, "not reproduced"):
        text += f" These are not reproduced{quoted}."
    return [text]


def answers(
    catalogue: Catalogue, scores: Scores, tests: Tests | None = None
) -> dict[str, list[str]]:
    """The paragraphs of each section's answer, by the section's id."""
    found = {
        section.id: _slides(at_largest_scale(tests or []))
        for section in catalogue.sections
        if section.lists_other_claims
    }
    for module in catalogue.load("answers"):
        for section, paragraphs in module.answers(scores).items():
            found.setdefault(section, []).extend(filter(None, paragraphs))
    return found
