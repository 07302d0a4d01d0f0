"""Reads `env_kwargs=`, the keyword arguments that are passed to `gymnasium.make`."""

import ast
import json
import re
from contextlib import suppress
from typing import Any

import yaml

from lapex.pipeline.yaml_files import check_aliases
from lapex.support.errors import LapexError

EXAMPLE = "Write it as 'env_kwargs={g: 5, name: value}', with a space after each colon."


class _Loader(yaml.SafeLoader):
    """Also reads `1e-3` as a number and `None` as null, where plain YAML sees text."""


_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+$"), "-+.0123456789"
)
_Loader.add_implicit_resolver("tag:yaml.org,2002:null", re.compile("None$"), "N")


def _parse(text: str) -> Any:
    """Read a Python dict, or else YAML."""
    with suppress(ValueError, SyntaxError, TypeError):
        return ast.literal_eval(text)
    try:
        check_aliases(yaml.compose(text, _Loader))
        return yaml.load(text, _Loader)
    except yaml.YAMLError:
        raise LapexError(f"env_kwargs={text} can't be read. {EXAMPLE}") from None


def read_keywords(given: Any) -> dict[str, object]:
    """`given` is text from the command line, or a mapping from a config file.

    The result has sorted keys and holds only what JSON can, as it is stored with each run.
    """
    keywords = _parse(given) if isinstance(given, str) else given
    if not (isinstance(keywords, dict) and all(str(key).isidentifier() for key in keywords)):
        raise LapexError(f"env_kwargs={given} doesn't map names to values. {EXAMPLE}")
    try:
        stored = json.loads(json.dumps(keywords))
    except (TypeError, ValueError) as error:
        raise LapexError(
            f"env_kwargs= takes numbers, text, booleans, null, lists and mappings. {error}."
        ) from None
    for name, value in keywords.items():
        if not _has_only_text_keys(value):
            raise LapexError(f"In env_kwargs=, the keys inside '{name}' must be text.")
    return dict(sorted(stored.items()))


def _has_only_text_keys(value: Any) -> bool:
    """JSON would silently turn any other key into text."""
    if isinstance(value, dict):
        return all(isinstance(k, str) and _has_only_text_keys(v) for k, v in value.items())
    return not isinstance(value, list | tuple) or all(map(_has_only_text_keys, value))
