"""Escapes users' names and text, so that CSV, Markdown and LaTeX show them literally."""

import re

import pandas as pd

from lapex import records

_LATEX = str.maketrans(
    {"−": "$-$", "–": "--", "·": r"$\cdot$", "×": r"$\times$", "é": r"\'e", "’": "'"}
    | {"†": r"$\dagger$"}
    | {character: f"\\{character}" for character in "%_&#${}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)
_FORMULA = re.compile(r"^(?![-+]\d+(?:\.\d+)?\Z)([-=+@\t\r])")
"""Matches text that a spreadsheet would run as a formula, but not a number such as -1."""


def latex(text: str) -> str:
    return text.translate(_LATEX)


def markdown(text: str) -> str:
    return re.sub(r"([\\|<>*_`$&]|(?<=\])[(\[])", r"\\\1", text)


def write_csv(path: records.PathLike, frame: pd.DataFrame, digits: int = 12) -> None:
    """Write a CSV file. Text that a spreadsheet would run as a formula gets an apostrophe."""
    texts = frame.select_dtypes(["str", "object"])
    escaped = {name: texts[name].replace(_FORMULA, r"'\1", regex=True) for name in texts}
    records.write_text(
        path, frame.assign(**escaped).to_csv(index=False, float_format=f"%.{digits}g")
    )
