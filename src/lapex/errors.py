"""Errors that are shown to the user as a single message."""

from collections.abc import Iterable
from difflib import get_close_matches


class LapexError(ValueError):
    """Bad input, a bad setting or a bad file. The message names the cause."""


class Diverged(LapexError):
    """A network or a simulator produced values that aren't finite."""


def suggest(name: object, valid: Iterable[str]) -> str:
    """A sentence that names the valid choice nearest to `name`."""
    nearest = get_close_matches(str(name).lower(), list(valid), n=1, cutoff=0)
    return f"Did you mean '{nearest[0]}'?" if nearest else ""


def unknown(kind: str, name: object, valid: Iterable[str]) -> LapexError:
    choices = list(valid)
    return LapexError(
        f"Unknown {kind} '{name}'. {suggest(name, choices)} The choices are {', '.join(choices)}."
    )
