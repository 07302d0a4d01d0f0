"""Classifies a single cell as a number, a word or a missing value, without its column."""

import re
import unicodedata

GAPS = {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "none", "missing"}
GAPS |= {"?", "-", "--", "–", "—", ".", "\\n"}

TYPED = "\u2063"
"""An invisible prefix that marks a float stored as a number, where no decimal comma applies."""

CURRENCY = "[$€£¥₹]"
MEASURES = "[kcm]?m|[km]?g|m?[lLs]|h|min|[kM]?(?:Pa|Wh?|Hz|V|N)"
NUMBER_LIKE = re.compile(
    rf"(?:[-+−–(\s{TYPED}]|{CURRENCY})*[.,]?\d[\d.,'’\s]*(?:[eE][-+−]?\d+)?"
    rf"(?:[-)%\s]|{CURRENCY})*(?:{MEASURES})?"
)


def is_number(cell: str) -> bool:
    return bool(NUMBER_LIKE.fullmatch(cell))


def is_word(cell: str) -> bool:
    return cell.lower() not in GAPS and not is_number(cell)


def folded(text: str) -> str:
    """Normalise letter case, spacing and character width, for comparing texts."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
