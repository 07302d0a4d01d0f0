"""Nested loops that can stop between any two iterations, and carry on from there."""

from collections.abc import Callable, Iterator


class Loops:
    """Loop counters kept outside the call stack, so that a checkpoint can hold them.

    To resume, restore the counters and call the same function again: finished loops are skipped
    and open ones continue. Statements that come before an inner loop run again, so those that
    change state go under `if loops.first(...)`.
    """

    def __init__(self, between: Callable[[], None] = lambda: None) -> None:
        self.between = between
        """Called after each iteration, when the state is consistent."""
        self.positions: dict[str, int] = {}
        self.open: list[tuple[str, int]] = []
        """The key and length of each loop that is running, outermost first."""

    def _key(self, name: str) -> str:
        return f"{self.open[-1][0]}/{name}" if self.open else name

    def range(self, name: str, length: int) -> Iterator[int]:
        """Count to `length`. `name` must be unique within the enclosing iteration."""
        key = self._key(name)
        self.open.append((key, length))
        try:
            for index in range(self.positions.setdefault(key, 0), length):
                yield index
                for inner in [other for other in self.positions if other.startswith(f"{key}/")]:
                    del self.positions[inner]
                self.positions[key] = index + 1
                self.between()
        finally:
            self.open.pop()

    def first(self, name: str) -> bool:
        """Return True only on the first call in the enclosing iteration, even across resumes."""
        key = self._key(name)
        seen = key in self.positions
        self.positions[key] = 1
        return not seen
