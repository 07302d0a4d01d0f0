"""How a study declares its targets and their keys. `lapex --help` is made from these."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple


class Key(NamedTuple):
    """A key of `--config`."""

    name: str
    example: str
    meaning: str


@dataclass(frozen=True)
class UserTarget:
    """A target that studies a user's own problem, such as `compare`."""

    name: str
    question: str
    """What the target answers, in one line of the general help."""
    summary: str
    examples: Sequence[str]
    """Whole calls without the command and the target. The first has only the required keys."""
    keys_by_heading: Mapping[str, Sequence[Key]]
    """The keys that its help lists. The first one is required."""
    usage: str
    """The message for a call that lacks a required key."""
    prepare: Callable[[Any], Any]
    """Takes the `Call`, checks the user's input, and returns a `UserStudy`."""

    @property
    def keys(self) -> list[str]:
        """The keys that only this target takes."""
        listed = (key.name for keys in self.keys_by_heading.values() for key in keys)
        return [name for name in listed if name not in COMMON_KEYS]


SELECTING_KEYS = ("methods", "utilities", "seeds", "envs", "problems")
COMMON_KEYS = ("scale", *SELECTING_KEYS, "plugins", "name")
"""The keys that belong to no single target."""
