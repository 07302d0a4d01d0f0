"""Errors that are shown to the user as a single message."""

from collections.abc import Iterable
from difflib import get_close_matches

CLOSE = 0.7
"""The least similarity, on difflib's scale, at which a name is suggested."""


class LapexError(ValueError):
    """Bad input, a bad setting or a bad file. The message names the cause."""


class Damaged(LapexError):
    """A stored file is torn or altered, or lapex didn't write it."""


class Diverged(LapexError):
    """A network or a simulator produced values that aren't finite."""


class Overflow(LapexError):
    """A prediction isn't finite. `place` says what `row` counts in."""

    def __init__(self, row: int, place: str = "x (counting from 0)") -> None:
        super().__init__(row, place)
        self.row, self.place = row, place

    def __str__(self) -> str:
        return (
            f"The prediction for row {self.row} of {self.place} overflows. "
            "Is that row in the units of the training data?"
        )


def suggest(name: object, valid: Iterable[str]) -> str:
    """A sentence that names the valid choice nearest to `name`, or nothing if none is close."""
    typed, choices = str(name).lower(), {choice.lower(): choice for choice in valid}
    nearest = get_close_matches(typed, choices, n=1, cutoff=CLOSE)
    nearest += [choice for choice in choices if len(typed) > 2 and choice.startswith(typed)]
    return f"Did you mean '{choices[nearest[0]]}'?" if nearest else ""


def unknown(kind: str, name: object, valid: Iterable[str]) -> LapexError:
    choices = list(valid)
    start = f"Unknown {kind} '{name}'. {suggest(name, choices)}".strip()
    return LapexError(f"{start} The choices are {', '.join(choices)}.")
