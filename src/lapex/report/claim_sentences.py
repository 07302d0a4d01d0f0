"""Says what the comparison that decides a claim found, in one sentence."""

from typing import Any

import pandas as pd

from lapex.report.answers import in_a_list, number, unsigned_interval
from lapex.report.claim import Claim, Side
from lapex.report.names import in_sentence, quantity

UNITS_LEFT_UNSAID = ("return", "AUSE")
"""These are the names of their quantities, and would read oddly as units."""


def with_unit(size: str, claim: Claim) -> str:
    return size if claim.unit in UNITS_LEFT_UNSAID else f"{size} {claim.unit}"


def _words(side: Side) -> str:
    return side.name or in_a_list(map(in_sentence, side.explorers))


def _interval(low: float, high: float, directions: tuple[str, str], digits: int) -> str:
    """`directions` has the words for a negative difference and for a positive one."""
    if low < 0 < high:
        return f"{number(-low, digits)} {directions[0]} to {number(high, digits)} {directions[1]}"
    return unsigned_interval(low, high, digits)


def sentence(claim: Claim, row: Any, digits: int) -> str:
    """`row` is the claim's row of claims.csv. The result is empty if nothing was measured."""
    by_name = {claim.name_of(contrast): contrast for contrast in claim.contrasts}
    if row.comparison not in by_name:
        return ""
    subject, other = by_name[row.comparison]
    effect, low, high = float(row.effect), row.low, row.high
    if not isinstance(subject, Side):  # a sentence reads better with the threshold last
        subject, other = other, subject
        effect, low, high = -effect, -high, -low
    assert isinstance(subject, Side)

    size = with_unit(number(abs(effect), digits), claim)
    opening = f"On {in_sentence(subject.problem)}, the" if claim.has_several_problems else "The"
    text = f"{opening} {quantity(subject.metric)}"
    if isinstance(other, Side):
        directions = "lower", "higher"
        text += f" is {size} {directions[effect > 0]} for {_words(subject)}"
        text += f" than for {_words(other)}"
    else:
        directions = "below", "above"
        text += f" of {_words(subject)} is {number(other + effect, digits)}"
        text += f", which is {size} {directions[effect > 0]} {other:g}"
    ending = f". The claim is allowed a margin of {claim.margin:g}." if claim.margin else "."
    if pd.isna(low):
        return text + ending
    corrected = ""
    if row.corrected_for > 1:
        corrected = f", corrected for {row.corrected_for:.0f} comparisons"
    return f"{text} (95% interval {_interval(low, high, directions, digits)}{corrected}){ending}"
