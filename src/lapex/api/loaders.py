"""Reads a `Dataset` or a loader so that each of its rows comes once."""

from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from typing import Any

import numpy as np
import torch
from torch.utils import data

BATCH_ROWS = 64
MOST_PASSES = 100
"""An unknown sampler is read again until a pass has no new rows, up to so many times."""


def is_loader(x: Any) -> bool:
    """Whether x gives batches, and isn't itself the inputs of some rows."""
    if isinstance(x, data.DataLoader | data.Dataset | Iterator):
        return True
    if isinstance(x, list) and x and all(isinstance(batch, Mapping) for batch in x):
        return True
    is_inputs = isinstance(x, tuple | list | str | Mapping) or hasattr(x, "shape")
    return isinstance(x, Iterable) and not (is_inputs or isinstance(x, range))


def is_batch(item: Any) -> bool:
    """Whether the item looks like what a loader gives: a mapping, or the inputs and the targets."""
    if isinstance(item, list) and item:
        return isinstance(item[0], Mapping) or (torch.is_tensor(item[0]) and item[0].ndim > 0)
    return isinstance(item, Mapping | tuple)


def each_row_once(source: Any) -> Iterable[Any]:
    """A loader with the same rows and the same collation, which repeats and drops no row.

    The rows are in the loader's order, or in that of its data set if the loader's is random.
    """
    if isinstance(source, data.Dataset):
        source = data.DataLoader(source, BATCH_ROWS)
    if not isinstance(source, data.DataLoader):
        return source
    # A generator of its own keeps the loader from drawing on torch's global one.
    changes: dict[str, Any] = {"drop_last": False, "generator": torch.Generator()}
    changes |= {"persistent_workers": False, "_iterator": None}
    if not isinstance(source.dataset, data.IterableDataset):
        with torch.random.fork_rng(devices=[]):
            if source.batch_sampler is not None:
                changes["batch_sampler"] = _batches_of_indices(source.batch_sampler)
            elif np.ndim(next(iter(source.sampler), 0)):  # the data set is indexed by whole batches
                changes["sampler"] = _batches_of_indices(source.sampler)
            else:
                changes["sampler"] = _distinct_indices(source.sampler)
    # A copy keeps whatever a subclass does to its batches. A loader refuses `setattr` for these.
    twin = copy(source)
    vars(twin).update(changes)
    return twin


def _batches_of_indices(batch_sampler: Any) -> list[list[Any]]:
    if type(batch_sampler) is data.BatchSampler:
        indices, size = _distinct_indices(batch_sampler.sampler), batch_sampler.batch_size
    else:
        batches = [list(batch) for batch in batch_sampler]
        indices = _distinct_indices(_Flattened(batch_sampler))
        if indices == [index for batch in batches for index in batch]:
            return batches
        size = max(map(len, batches), default=1)
    return [indices[start : start + size] for start in range(0, len(indices), size)]


class _Flattened:
    def __init__(self, batch_sampler: Iterable[Iterable[Any]]) -> None:
        self.batch_sampler = batch_sampler

    def __iter__(self) -> Iterator[Any]:
        return (index for batch in self.batch_sampler for index in batch)


def _distinct_indices(sampler: Any) -> list[Any]:
    """The rows that a sampler can give. One that picks a subset, such as a fold, keeps to it."""
    if isinstance(sampler, data.RandomSampler):
        return list(range(len(sampler.data_source)))
    if isinstance(sampler, data.DistributedSampler):
        return list(range(len(sampler.dataset)))  # type: ignore[arg-type]
    if isinstance(sampler, data.WeightedRandomSampler):
        return sampler.weights.nonzero()[:, 0].tolist()

    def one_pass() -> list[Any]:
        return [index.item() if hasattr(index, "item") else index for index in sampler]

    first = one_pass()
    seen = dict.fromkeys(first)
    for _ in range(MOST_PASSES):
        if (again := one_pass()) == first:
            return list(seen)
        if seen.keys() >= set(again):
            break
        seen |= dict.fromkeys(again)
    return sorted(seen)
