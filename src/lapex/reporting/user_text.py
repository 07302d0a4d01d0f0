"""Keeps users' names and text as text in CSV, Markdown and LaTeX."""

import re

import pandas as pd

from lapex import records

_LATEX = str.maketrans(
    {"−": "$-$", "–": "--", "·": r"$\cdot$", "×": r"$\times$", "é": r"\'e", "’": "'"}
    | {character: f"\\{character}" for character in "%_&#${}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)
_FORMULA = re.compile(r"^(?![-+]\d+(?:\.\d+)?\Z)([-=+@\t\r])")
"""A plain signed number, such as the class -1, is none."""


def latex(text: str) -> str:
    return text.translate(_LATEX)


def markdown(text: str) -> str:
    return re.sub(r"([\\|<>*_`$&]|(?<=\])[(\[])", r"\\\1", text)


def write_csv(path: records.PathLike, frame: pd.DataFrame, digits: int = 12) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    texts = frame.select_dtypes(["str", "object"])
    inert = {name: texts[name].replace(_FORMULA, r"'\1", regex=True) for name in texts}
    records.write_text(path, frame.assign(**inert).to_csv(index=False, float_format=f"%.{digits}g"))
