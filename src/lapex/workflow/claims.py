"""Judges the claims of every study, and puts the verdicts into words."""

from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from lapex import records
from lapex.reporting import scores
from lapex.reporting.claim import SLIDES, Claim
from lapex.reporting.names import scale_note
from lapex.reporting.statistics import MOST_RUNS
from lapex.reporting.table_files import write_pages
from lapex.reporting.verdicts import verdicts
from lapex.settings.names import split_explorer
from lapex.studies.survey.settings import SURVEY
from lapex.workflow.catalogue import CLAIM_MODULES, STUDIES

CLAIMS = [claim for module in CLAIM_MODULES for claim in import_module(module).CLAIMS]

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
    "result. All of chapter 3's intervals were widened as above, and the correction for several "
    "comparisons was dropped where all of them must hold. Chapter 4's comparisons were paired at "
    "first. A dagger (†) marks a test that was also changed or added."
)


def judge_all(
    per_seed: Mapping[str, pd.DataFrame], timings: pd.DataFrame, resamples: pd.DataFrame | None
) -> pd.DataFrame:
    """Judge each study's claims on its own scores, since two studies may both run on Boston."""
    parts = []
    for study in STUDIES:
        if module := study.module("claims"):
            own = [per_seed[name] for name in study.claim_scores if name in per_seed]
            claims = import_module(module)
            shared_rows = resamples if hasattr(claims, "resamples") else None
            rows = verdicts(claims.CLAIMS, pd.concat([*own, timings]), shared_rows)
            parts += rows.to_dict("records")
    return pd.DataFrame(parts)


def write(
    paths: Sequence[str],
    score_files: Sequence[str],
    benchmark: Iterable[str],
    resampled_runs: Sequence[records.Record] = (),
) -> None:
    """Write the CSV, the Markdown and the LaTeX."""
    timings = scores.gather_from_headers(map(records.read, benchmark))
    per_seed = {Path(path).stem: scores.read(path) for path in score_files}
    judged = judge_all(per_seed, timings, _resamples(resampled_runs))
    records.write_text(paths[0], judged.to_csv(index=False, float_format="%.6g"))
    rows = worded_rows(read(paths[0]))
    frame = pd.DataFrame(
        {
            "Claim": row["statement"]
            + (f", on {row['split']}" if row["split"] else "")
            + " †" * bool(row["revision"]),
            "Section": row["section"],
            "Verdict": " ".join([row["verdict"], *([f"({row['caveat']})"] * bool(row["caveat"]))]),
            "Effect": f"{row['effect']} {row['interval']}".strip(),
            "Runs": str(row["runs"]),
            "Deciding comparison": row["comparison"],
            "If inconclusive": row["outlook"],
        }
        for row in rows
    )
    brief = frame[["Claim", "Verdict", "Effect"]].assign(Verdict=[row["verdict"] for row in rows])
    is_of_slides = frame.Section == SLIDES
    caption = f"{CAPTION} {scale_note(judged.scale)}".strip()
    panels = [("Verdicts", frame[~is_of_slides]), (SLIDES_HEADING, frame[is_of_slides])]
    for_paper = [("Verdicts", brief[~is_of_slides])]
    write_pages(paths[1:], TITLE, caption, panels, [REVISIONS], for_paper=for_paper)


def _resamples(runs: Sequence[records.Record]) -> pd.DataFrame:
    runs = [run for run in runs if run.header["scale"] != "smoke"]
    modules = [
        module for module in map(import_module, CLAIM_MODULES) if hasattr(module, "resamples")
    ]
    return pd.concat([module.resamples(runs) for module in modules])


def read(path: records.PathLike) -> pd.DataFrame:
    return pd.read_csv(path, dtype={"section": str, "scale": str}).fillna({"scale": ""})


def _has_outdated_rows(claim: Claim, outdated: Mapping[str, list[str]]) -> bool:
    if claim.section == SLIDES:
        # The survey has a run for each entry of the leaderboard, and one for each experiment.
        return any(
            name in outdated.get(SURVEY, [])
            for side in claim.sides
            for name in (side.explorers if side.problem == "digits" else [side.problem])
        )
    # Model-free SAC is one explorer in a claim, and has a row for each task in `outdated`.
    return any(
        row == explorer or split_explorer(row)[0] == explorer == "sac"
        for side in claim.sides
        for explorer, row in product(side.explorers, outdated.get(side.problem, []))
    )


def _what_would_settle(needed: float, runs: int) -> str:
    """`runs` counts the seeds of the comparison that is shown. The others may have fewer."""
    if needed > MOST_RUNS:
        return f"Even {MOST_RUNS:,} seeds are unlikely to settle it."
    if needed <= runs:
        return f"Another comparison has fewer seeds, and about {needed:.0f} there would settle it."
    return f"About {needed:.0f} seeds would settle it."


def worded_rows(
    judged: pd.DataFrame, outdated: Mapping[str, list[str]] | None = None
) -> list[dict[str, Any]]:
    """`outdated` has each problem's rows that ran with settings which have changed since."""
    claims, rows = {claim.name: claim for claim in CLAIMS}, []
    for row in judged.itertuples():
        claim = claims[row.claim]
        is_small = claim.section == SLIDES and claim.unit == "nats"
        digits = 3 if is_small else 0 if abs(row.effect) >= 100 else 2
        effect, low, high, ruled_out = (
            f"{value:+,.{digits}f}".replace("-", "−")
            for value in (row.effect, row.low, row.high, row.lead_ruled_out)
        )
        outlook = ""
        if pd.notna(row.lead_ruled_out):
            settling = _what_would_settle(row.runs_to_settle, row.runs)
            outlook = f"An effect above {ruled_out} {claim.unit} is ruled out. {settling}"
        comparison = row.comparison if pd.notna(row.comparison) else ""
        if row.corrected_for > 1:
            comparison += f", corrected for {row.corrected_for:.0f} comparisons"
        caveat = ""
        if row.verdict == "inconclusive" and pd.isna(row.effect):
            caveat = "a seed diverged"
        elif row.scale == "laptop" and claim.depends_on_scale:
            caveat = "at the laptop scale, which isn't the thesis's"
        margin = f" The margin is {claim.margin:g} {claim.unit}." if claim.margin else ""
        rows.append(
            row._asdict()
            | {
                "statement": claim.statement,
                "test": claim.test + margin,
                "margin": margin,
                "split": claim.split,
                "is_in_chapter_3": claim.section.startswith("3"),
                "is_of_slides": claim.section == SLIDES,
                "explores": claim.depends_on_scale,
                "revision": claim.revision,
                "comparison": comparison,
                "caveat": caveat,
                "is_outdated": bool(row.runs) and _has_outdated_rows(claim, outdated or {}),
                "outlook": outlook,
                "effect": f"{effect} {claim.unit}" if pd.notna(row.effect) else "",
                "interval": f"[{low}, {high}]" if pd.notna(row.low) else "",
            }
        )
    return rows
