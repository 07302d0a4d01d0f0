"""Judges the claims of every study, and puts the verdicts into words."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypedDict

import pandas as pd

from lapex import records
from lapex.pipeline.catalogue import Catalogue
from lapex.report import scores
from lapex.report.answers import capitalised, number
from lapex.report.claim import SLIDES, Claim, Side
from lapex.report.claim_sentences import sentence, with_unit
from lapex.report.names import scale_note
from lapex.report.statistics import MOST_RUNS
from lapex.report.table_files import write_pages
from lapex.report.text_tables import Cell, TextTable
from lapex.report.verdicts import verdicts

TITLE = "The thesis's claims"
CAPTION = (
    "Each test shows the comparison that decides its verdict, as a difference of means with a 95% "
    "interval. Seeds are paired, except in chapter 4, whose runs share next to nothing. "
    "A positive effect is in the claim's favour. On the thesis's split an interval "
    "counts the choice of test rows as well as the seeds, and on fresh splits of Boston it is "
    "widened because they share rows. Where any one of several comparisons could decide, their "
    "intervals are corrected for their number. A claim that fails on networks smaller than the "
    "original's is not reproduced, which doesn't contradict it. Smoke runs get no verdicts."
)
SLIDES_HEADING = "The claims of the survey's slides, with intervals widened for shared rows"
REVISIONS = (
    "Tests were revised after their runs had been seen, so none of these is a preregistered "
    "result. Chapter 3's intervals were widened to count the test rows, and its dropout and "
    "ensemble were retrained as in the author's notebooks. The correction for several comparisons "
    "was dropped where all of them must hold. Chapter 4's comparisons were paired at first. A "
    "dagger (†) marks a test that was also changed or added."
)


Outdated = Mapping[str, list[str]]
"""For each problem, the explorers whose runs had settings that have changed since."""


class WordedTest(TypedDict):
    """One test of a claim at one scale, with its verdict in words."""

    claim: str
    statement: str
    section: str
    split: str
    test: str
    problem: str
    revision: str
    scale: str
    runs: int
    verdict: str
    effect: str
    interval: str
    comparison: str
    caveat: str
    outlook: str
    is_of_slides: bool
    is_outdated: bool


def all_claims(catalogue: Catalogue) -> list[Claim]:
    return [claim for module in catalogue.load("claims") for claim in module.CLAIMS]


def judge_all(
    catalogue: Catalogue,
    per_seed: Mapping[str, pd.DataFrame],
    timings: pd.DataFrame,
    resamples: pd.DataFrame | None,
) -> pd.DataFrame:
    """Judge each study's claims on its own scores, since two studies may both run on Boston."""
    parts = []
    for study in catalogue.studies:
        if claims := study.load("claims"):
            own = [per_seed[name] for name in study.claim_scores if name in per_seed]
            shared_rows = resamples if hasattr(claims, "resamples") else None
            rows = verdicts(claims.CLAIMS, pd.concat([*own, timings]), shared_rows)
            parts += rows.to_dict("records")
    return pd.DataFrame(parts)


def _name(test: WordedTest) -> Cell:
    name = f"{test['statement']}, on {test['split']}" if test["split"] else test["statement"]
    return Cell(f"{name} †" if test["revision"] else name)


def _in_full(title: str, tests: Iterable[WordedTest]) -> TextTable:
    headings = ["Claim", "Section", "Verdict", "Effect", "Runs"]
    headings += ["Deciding comparison", "If inconclusive"]
    rows = [
        [
            _name(test),
            Cell(test["section"]),
            Cell(f"{test['verdict']} ({test['caveat']})" if test["caveat"] else test["verdict"]),
            Cell(test["effect"], test["interval"]),
            Cell(str(test["runs"])),
            Cell(test["comparison"]),
            Cell(test["outlook"]),
        ]
        for test in tests
    ]
    return TextTable(title, headings, rows)


def _in_brief(title: str, tests: Iterable[WordedTest]) -> TextTable:
    rows = [[_name(t), Cell(t["verdict"]), Cell(t["effect"], t["interval"])] for t in tests]
    return TextTable(title, ["Claim", "Verdict", "Effect"], rows)


def write(
    paths: Sequence[str],
    catalogue: Catalogue,
    score_files: Sequence[str],
    timing_files: Iterable[str],
    resampled_runs: Sequence[records.Record] = (),
) -> None:
    """Write the CSV, the Markdown and the LaTeX."""
    timings = scores.gather_from_headers(map(records.read, timing_files))
    per_seed = {Path(path).stem: scores.read(path) for path in score_files}
    judged = judge_all(catalogue, per_seed, timings, _resamples(catalogue, resampled_runs))
    records.write_text(paths[0], judged.to_csv(index=False, float_format="%.6g"))
    tests = worded_tests(catalogue, read(paths[0]))
    of_thesis = [test for test in tests if not test["is_of_slides"]]
    of_slides = [test for test in tests if test["is_of_slides"]]
    caption = f"{CAPTION} {scale_note(judged.scale)}".strip()
    panels = [_in_full("Verdicts", of_thesis), _in_full(SLIDES_HEADING, of_slides)]
    for_paper = [_in_brief("Verdicts", of_thesis)]
    write_pages(paths[1:], TITLE, caption, panels, [REVISIONS], for_paper=for_paper)


def _resamples(catalogue: Catalogue, runs: Sequence[records.Record]) -> pd.DataFrame:
    runs = [run for run in runs if run.header["scale"] != "smoke"]
    modules = [module for module in catalogue.load("claims") if hasattr(module, "resamples")]
    return pd.concat([module.resamples(runs) for module in modules])


def read(path: records.PathLike) -> pd.DataFrame:
    return pd.read_csv(path, dtype={"section": str, "scale": str}).fillna({"scale": ""})


def _outdated_claims(catalogue: Catalogue, outdated: Outdated) -> set[str]:
    """A study's `claims.py` has `runs_behind` if a side doesn't simply name its runs."""

    def named_runs(side: Side) -> list[tuple[str, str]]:
        return [(side.problem, explorer) for explorer in side.explorers]

    found = set()
    for module in catalogue.load("claims"):
        runs_behind = getattr(module, "runs_behind", named_runs)
        for claim in module.CLAIMS:
            runs = (run for side in claim.sides for run in runs_behind(side))
            if any(explorer in outdated.get(problem, []) for problem, explorer in runs):
                found.add(claim.name)
    return found


def _what_would_settle(needed: float, runs: int) -> str:
    """`runs` counts the seeds of the comparison that is shown. The others may have fewer."""
    if needed > MOST_RUNS:
        return f"Even {MOST_RUNS:,} seeds are unlikely to settle it on these data."
    if needed <= runs:
        return f"Another comparison has fewer seeds, and about {needed:.0f} there would settle it."
    return f"About {needed:.0f} seeds would settle it."


def _what_is_ruled_out(claim: Claim, largest_lead: float, digits: int) -> str:
    size = with_unit(number(abs(largest_lead), digits), claim)
    if largest_lead < 0:
        text = f"the difference is at least {size} against the claim."
    else:
        text = f"a difference of more than {size} in the claim's favour is ruled out."
    if claim.comparisons_to_refute > 1:
        return f"With a correction for its {claim.comparisons_to_refute} comparisons, {text}"
    return capitalised(text)


def _digits(claim: Claim, effect: float) -> int:
    if claim.section == SLIDES and claim.unit == "nats":
        return 3
    return 0 if abs(effect) >= 10 else 2


def worded_tests(
    catalogue: Catalogue, judged: pd.DataFrame, outdated: Outdated | None = None
) -> list[WordedTest]:
    claims, tests = {claim.name: claim for claim in all_claims(catalogue)}, []
    outdated_claims = _outdated_claims(catalogue, outdated or {})
    for row in judged.itertuples():
        claim = claims[row.claim]
        digits = _digits(claim, row.effect)
        effect, low, high = (
            f"{value:+,.{digits}f}".replace("-", "−") for value in (row.effect, row.low, row.high)
        )
        outlook = ""
        if pd.notna(row.lead_ruled_out):
            settling = _what_would_settle(row.runs_to_settle, row.runs)
            outlook = f"{_what_is_ruled_out(claim, row.lead_ruled_out, digits)} {settling}"
        caveat = ""
        if row.verdict == "inconclusive" and pd.isna(row.effect):
            caveat = "a seed diverged"
        elif row.scale == "laptop" and claim.depends_on_scale:
            caveat = "at the laptop scale, which isn't the thesis's"
        test = WordedTest(
            claim=claim.name,
            statement=claim.statement,
            section=row.section,
            split=claim.split,
            test=claim.test,
            problem=claim.sides[0].problem,
            revision=claim.revision,
            scale=row.scale,
            runs=row.runs,
            verdict=row.verdict,
            effect=f"{effect} {claim.unit}" if pd.notna(row.effect) else "",
            interval=f"[{low}, {high}]" if pd.notna(row.low) else "",
            comparison=sentence(claim, row, digits),
            caveat=caveat,
            outlook=outlook,
            is_of_slides=claim.section == SLIDES,
            is_outdated=bool(row.runs) and claim.name in outdated_claims,
        )
        tests.append(test)
    return tests
