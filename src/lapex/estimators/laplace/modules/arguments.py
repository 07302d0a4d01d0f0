"""The arguments of a module for a batch of rows: positional ones, keywords, or both."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from torch import Tensor


def mapped(function: Callable[[Any], Any], value: Any) -> Any:
    """Apply a function to everything inside nested tuples and dictionaries."""
    if isinstance(value, dict):
        return {key: mapped(function, inner) for key, inner in value.items()}
    if isinstance(value, tuple):
        items = [mapped(function, inner) for inner in value]
        return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
    return function(value)


@dataclass(frozen=True)
class Arguments:
    """A tensor or a list with an item for each row is split with the rows. The rest is shared."""

    positional: tuple[Any, ...]
    keywords: dict[str, Any]
    rows: int

    def __len__(self) -> int:
        return self.rows

    def __getitem__(self, rows: slice | list[int]) -> "Arguments":
        picked = range(self.rows)[rows] if isinstance(rows, slice) else rows
        if picked == range(self.rows):
            return self

        def pick(value: Any) -> Any:
            if isinstance(value, Tensor) and value.ndim and len(value) == self.rows:
                return value[rows]
            if isinstance(value, list) and len(value) == self.rows:
                return [value[row] for row in picked]
            return value

        return Arguments(mapped(pick, self.positional), mapped(pick, self.keywords), len(picked))

    def split(self, size: int) -> list["Arguments"]:
        return [self[start : start + size] for start in range(0, self.rows, size)]

    def with_tensors(self, function: Callable[[Tensor], Tensor]) -> "Arguments":
        """The arguments after a function is applied to each of their tensors."""

        def changed(value: Any) -> Any:
            return function(value) if isinstance(value, Tensor) else value

        return Arguments(
            mapped(changed, self.positional), mapped(changed, self.keywords), self.rows
        )

    def tensors(self) -> list[Tensor]:
        found: list[Any] = []
        mapped(found.append, (self.positional, self.keywords))
        return [value for value in found if isinstance(value, Tensor)]

    def in_words(self) -> str:
        described = (f"shape {tuple(t.shape[1:])} and type {t.dtype}" for t in self.tensors())
        return ", and of ".join(described)


class ModuleRows:
    """Batches that are indexed as one. They can't be joined, since their padding may differ."""

    def __init__(self, batches: Sequence[Arguments]) -> None:
        self.batches = batches

    def __len__(self) -> int:
        return sum(map(len, self.batches))

    def __iter__(self) -> Iterator[Arguments]:
        return iter(self.batches)

    def __getitem__(self, rows: slice) -> "ModuleRows":
        start, stop, _ = rows.indices(len(self))
        parts = []
        for batch in self.batches:
            if start < len(batch) and stop > 0:
                parts.append(batch[max(start, 0) : stop])
            start, stop = start - len(batch), stop - len(batch)
        return ModuleRows(parts)
