"""The labels that readers see in place of the names in the CSV files, and their order.

The registry labels the methods, problems and utilities. A study's other names are in its
`labels.yaml`, which may have these sections:

- `labels`: any names.
- `options`: names that tell the rows of one method apart, in the order of those rows.
- `problems`: names that stand as a table's problems, in the order of their rows.
- `in_sentences`: what a sentence calls a method, a utility, a whole explorer or a problem.
- `quantities`: what a sentence calls the metrics that begin with each prefix.
- `colours`: the colour of each method that the registry lacks.
- `numbers`: for a table whose file has no number, the name that it would have with one.
"""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import yaml

from lapex.support.registry import (
    BASELINES,
    ENVIRONMENTS,
    METHODS,
    PROBLEMS,
    TABLE_BASELINES,
    UTILITIES,
)
from lapex.support.setting_types import split_explorer

STUDIES_FOLDER = Path(__file__).parents[1] / "studies"
SCALE_NOTES = {
    "thesis": "Scale: thesis.",
    "laptop": "Scale: laptop (chapter 3 as in the thesis, chapter 4 with smaller networks).",
    "smoke": "Scale: smoke. These numbers mean nothing.",
}


@cache
def _from_studies(*sections: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for path in sorted(STUDIES_FOLDER.glob("*/labels.yaml")):
        declared = yaml.safe_load(path.read_bytes())
        for section in sections:
            found |= declared.get(section, {})
    return found


def _other_labels() -> dict[str, str]:
    return _from_studies("labels", "options", "problems")


def own_colour(method: str) -> str | None:
    """The colour that a study gives to a method which the registry lacks."""
    return _from_studies("colours").get(method)


def label(name: str) -> str:
    registries = PROBLEMS, ENVIRONMENTS, METHODS, BASELINES, TABLE_BASELINES, UTILITIES
    found = (registry[name].label for registry in registries if name in registry)
    return next(found, _other_labels().get(name, name))


def explorer_label(method: str, utility: str) -> str:
    return label(method) + (f" · {label(utility)}" if utility else "")


def in_sentence(name: str) -> str:
    """The words for a method, an explorer or a problem in the middle of a sentence."""
    words = _from_studies("in_sentences")
    if name in words:
        return words[name]
    method, option = split_explorer(name)
    if option:
        return f"{in_sentence(method)} with {in_sentence(option)}"
    return label(name)


def quantity(metric: str) -> str:
    words = _from_studies("quantities")
    prefixes = [prefix for prefix in words if metric.startswith(prefix)]
    return words[max(prefixes, key=len)] if prefixes else "score"


def order(method: str, utility: str = "") -> tuple[int, int]:
    """The sort key of the thesis's tables: by utility, then by method, with the baselines last."""
    by_utility = list(UTILITIES).index(utility) if utility in UTILITIES else len(UTILITIES)
    methods = sorted(METHODS, key=lambda name: name.startswith("laplace") and "_mc" not in name)
    names = [*methods, *TABLE_BASELINES, *BASELINES, *_other_labels()]
    return by_utility, names.index(method) if method else -1


def option_order(option: str) -> int:
    """The place of a row among those of one method that differ in an option, such as the size."""
    options = list(_from_studies("options"))
    return options.index(option) if option in options else -1


def problem_order(problem: str) -> int:
    """The place of a problem's row. Those that no study has put in order are last."""
    problems = list(_from_studies("problems"))
    return problems.index(problem) if problem in problems else len(problems)


def scale_note(scales: Iterable[str]) -> str:
    present = set(scales)
    return " ".join(note for scale, note in SCALE_NOTES.items() if scale in present)


def title_of(stem: str) -> str:
    """`table_b_1` → Table B.1"""
    kind, chapter, number = _from_studies("numbers").get(stem, stem).split("_")
    return f"{kind.title()} {chapter.upper()}.{number}"
