"""What `lapex --help` prints, alone and after a target. It is made from the studies."""

import shlex
import textwrap
from collections.abc import Iterable

from lapex.app.catalogue import CATALOGUE
from lapex.pipeline.targets import COMMON_KEYS, SELECTING_KEYS, UserTarget

WIDTH, TARGET_COLUMN, KEY_COLUMN = 100, 21, 25
SHARED_TARGETS = {
    "claims": "The verdict on each of the thesis's claims",
    "report_so_far": "A report from the runs that have finished",
    "reference": "Every table and figure from the committed runs, in a clone of the repository",
    "missing_reference": "The runs that the committed ones lack",
    "update_reference": "Copy the finished runs in among the committed ones",
}
OPTIONS = """\
All cores are used unless --cores says otherwise. --dry-run shows the jobs and their cost, and
--verbose shows Snakemake's own output. `snakemake --help` lists the other options."""


def _study_targets() -> dict[str, str]:
    return {name: text for study in CATALOGUE.studies for name, text in study.targets.items()}


def _single_items() -> list[str]:
    return [
        stem for stem in (*CATALOGUE.tables, *CATALOGUE.figures) if stem not in _study_targets()
    ]


def target_names() -> list[str]:
    own_problems = [target.name for target in CATALOGUE.user_targets]
    return ["all", *own_problems, *_study_targets(), *SHARED_TARGETS, *_single_items()]


def key_names() -> set[str]:
    return {*COMMON_KEYS, *(key for target in CATALOGUE.user_targets for key in target.keys)}


def _described(name: str, text: str, column: int = TARGET_COLUMN) -> str:
    start = f"  {name} ".ljust(column)
    return textwrap.fill(text, WIDTH, initial_indent=start, subsequent_indent=" " * column)


def _examples(commands: Iterable[str]) -> list[str]:
    return [f"{'':{TARGET_COLUMN}}  lapex {command}" for command in commands]


def _in_order(stem: str) -> tuple[bool, str, int]:
    kind, chapter, number = stem.split("_")
    return kind != "table", chapter, int(number)


def general() -> str:
    own_problems = ["Your own problem"]
    for target in CATALOGUE.user_targets:
        own_problems.append(_described(target.name, target.question))
        own_problems += _examples(f"{target.name} {example}" for example in target.examples)
    thesis = [
        "The thesis",
        _described("all", "Every table and figure, and the report. It takes hours or days"),
        *_examples(
            ["--cores all --resources gpu=1", "scale=smoke    (a check that takes minutes)"]
        ),
        *(_described(*pair) for pair in (_study_targets() | SHARED_TARGETS).items()),
    ]
    stems = ", ".join(sorted(_single_items(), key=_in_order))
    single_items = [
        "One table or figure, and only the runs that it needs",
        textwrap.fill(stems, WIDTH, initial_indent="  ", subsequent_indent="  "),
        *_examples(["table_4_2 methods=ensemble,random seeds=0"]),
    ]
    keys = "  ".join(f"{key}=" for key in (*SELECTING_KEYS, "plugins"))
    helps = " and ".join(f"`lapex {target.name} --help`" for target in CATALOGUE.user_targets)
    paragraphs = [
        "usage: lapex [TARGET] [KEY=VALUE ...] [Snakemake's options]",
        "Results go to results/, figures/ and report/ in the current folder.",
        *map("\n".join, (own_problems, thesis, single_items)),
        f"Keys of any target\n  scale=smoke|laptop|thesis  {keys}",
        f"{helps} list their own keys.",
        OPTIONS,
    ]
    return "\n\n".join(paragraphs)


def of_target(target: UserTarget) -> str:
    paragraphs = [
        f"usage: lapex {target.name} {target.examples[0]} [KEY=VALUE ...]",
        target.summary,
    ]
    for heading, keys in target.keys_by_heading.items():
        lines = [
            _described(shlex.quote(f"{key.name}={key.example}"), key.meaning, KEY_COLUMN)
            for key in keys
        ]
        paragraphs.append("\n".join([heading, *lines]))
    return "\n\n".join([*paragraphs, OPTIONS])


def for_arguments(arguments: list[str]) -> str:
    named = (target for target in CATALOGUE.user_targets if target.name in arguments)
    return of_target(target) if (target := next(named, None)) else general()
