"""Reads a YAML file of settings, and names the mistakes that YAML itself lets pass."""

import re
from pathlib import Path
from typing import Any

import yaml

from lapex.support.errors import LapexError

MOST_VALUES = 100_000


def read_yaml(path: str | Path) -> dict[str, Any]:
    """Read a file as Snakemake does. Every fault is one line with the file and the cause."""
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
        if "\0" in text:  # UTF-16 without a byte-order mark
            raise UnicodeError
        if text.lstrip().startswith("{"):  # JSON, which Snakemake also takes, may have tabs
            text = text.replace("\t", " ")
        _check_spaces(text)
        _check(tree := yaml.compose(text, yaml.SafeLoader), set())
        check_aliases(tree)
        settings = yaml.safe_load(text) or {}
    except OSError as error:
        raise LapexError(f"{path} can't be read ({error.strerror}).") from None
    except UnicodeError:
        raise LapexError(f"{path} has another encoding than UTF-8. Save it as UTF-8.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise LapexError(f"{path}{line}: {_explained(error)}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise LapexError(f"{path} isn't valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(settings, dict):
        raise LapexError(f"{path} must hold keys and values, each written as 'key: value'.")
    return settings


class _Mistake(yaml.MarkedYAMLError):
    """Valid YAML that can't be what its author meant."""


def _explained(error: yaml.MarkedYAMLError) -> str:
    if isinstance(error, _Mistake):
        return str(error.problem)
    if "'\\t'" in str(error.problem):
        return "it holds a tab. YAML is indented with spaces."
    return f"it isn't valid YAML ({', '.join(filter(None, [error.context, error.problem]))})."


def _check_spaces(text: str) -> None:
    """Refuse the no-break spaces that come with copied text, where YAML needs a plain space."""
    for index, line in enumerate(text.split("\n")):
        if re.match(r"\s*(-|\w+:)?\xa0", line):
            cause, mark = "it holds a no-break space.", yaml.Mark("", 0, index, 0, None, 0)
            raise _Mistake(problem=f"{cause} Type a plain one.", problem_mark=mark)


def check_aliases(tree: yaml.Node | None) -> None:
    """Refuse aliases that hold one another, so that a few lines stand for very many values."""
    waiting, count = [tree], 0
    while waiting:
        node, count = waiting.pop(), count + 1
        if isinstance(node, yaml.SequenceNode):
            waiting += node.value
        if isinstance(node, yaml.MappingNode):
            waiting += [part for pair in node.value for part in pair]
        if count + len(waiting) > MOST_VALUES:
            cause = f"with its aliases written out, it has over {MOST_VALUES:,} values."
            raise _Mistake(problem=cause)


def _check(node: yaml.Node | None, seen: set[int]) -> None:
    """Refuse a repeated key, which would hide the first, and Python's None, which is text."""
    if id(node) in seen:  # an alias
        return
    seen.add(id(node))
    if isinstance(node, yaml.ScalarNode) and node.value == "None" and not node.style:
        cause = "None is text in YAML. Write null for no value, or 'None' in quotes for the word."
        raise _Mistake(problem=cause, problem_mark=node.start_mark)
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _check(item, seen)
    if isinstance(node, yaml.MappingNode):
        lines: dict[str, int] = {}
        for key, value in node.value:
            if (name := str(key.value)) in lines:
                cause = f"the key '{name}' is already set on line {lines[name]}. Keep one of them."
                raise _Mistake(problem=cause, problem_mark=key.start_mark)
            lines[name] = key.start_mark.line + 1
            _check(value, seen)
