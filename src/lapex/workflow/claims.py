"""Judges the claims of every study, and puts the verdicts into words."""

from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import Any

import pandas as pd

from lapex import records
from lapex.reporting import scores
from lapex.reporting.statistics import MOST_RUNS
from lapex.reporting.table_files import write_pages
from lapex.reporting.verdicts import verdicts
from lapex.workflow.catalogue import CLAIM_MODULES

CLAIMS = [claim for module in CLAIM_MODULES for claim in import_module(module).CLAIMS]

TITLE = "The thesis's claims"
CAPTION = (
    "Each effect is a mean over paired seeds, and is positive in the claim's favour. Where a claim "
    "needs several comparisons, their intervals hold together at 95%, and the one that the verdict "
    "turns on is shown. An inconclusive verdict says how many seeds would settle it four times in "
    "five, if the effect is as large as it looks. Fresh splits of Boston share their rows, so "
    "those intervals are narrower than new data would give. Smoke runs get no verdicts."
)


def write(paths: Sequence[str], score_files: Sequence[str], benchmark: Iterable[str]) -> None:
    """Write the CSV, the Markdown and the LaTeX."""
    timings = scores.gather_from_headers(map(records.read, benchmark))
    judged = verdicts(CLAIMS, pd.concat([*map(scores.read, score_files), timings]))
    records.write_text(paths[0], judged.to_csv(index=False, float_format="%.6g"))
    rows = [
        {
            "Claim": row["statement"] + (f", on {row['split']}" if row["split"] else ""),
            "Section": row["section"],
            "Verdict": " ".join([row["verdict"], *([f"({row['caveat']})"] * bool(row["caveat"]))]),
            "Effect": f"{row['effect']} {row['interval']}".strip(),
            "Runs": str(row["runs"]),
            "If inconclusive": row["outlook"],
        }
        for row in worded_rows(read(paths[0]))
    ]
    write_pages(paths[1:], TITLE, CAPTION, [("Verdicts", pd.DataFrame(rows))])


def read(path: records.PathLike) -> pd.DataFrame:
    return pd.read_csv(path, dtype={"section": str, "scale": str}).fillna({"scale": ""})


def worded_rows(judged: pd.DataFrame) -> list[dict[str, Any]]:
    claims, rows = {claim.name: claim for claim in CLAIMS}, []
    for row in judged.itertuples():
        claim = claims[row.claim]
        digits = 3 if claim.unit == "task error" else 0 if abs(row.effect) >= 100 else 2
        effect, low, high, ruled_out = (
            f"{value:+,.{digits}f}".replace("-", "−")
            for value in (row.effect, row.low, row.high, row.lead_ruled_out)
        )
        outlook = ""
        if pd.notna(row.lead_ruled_out):
            needed = row.runs_to_settle
            seeds = f"About {needed:.0f}" if needed <= MOST_RUNS else f"More than {MOST_RUNS:,}"
            outlook = (
                f"An effect above {ruled_out} {claim.unit} is ruled out. "
                f"{seeds} seeds would settle it."
            )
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
                "split": claim.split,
                "caveat": caveat,
                "outlook": outlook,
                "effect": f"{effect} {claim.unit}" if pd.notna(row.effect) else "",
                "interval": f"[{low}, {high}]" if pd.notna(row.low) else "",
            }
        )
    return rows
