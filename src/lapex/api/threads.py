"""Keeps a small fit on one thread."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch

WIDEST_SMALL_LAYER, MOST_SMALL_ROWS = 64, 5000


@contextmanager
def threads_for(shape: Sequence[int], hidden: Sequence[int]) -> Iterator[None]:
    """`shape` is that of the inputs, and `hidden` has the widths of the layers.

    More threads don't speed up a small network. On a busy machine they wait for each other at every
    operation, which can turn seconds into many minutes.
    """
    rows, inputs = shape
    is_small = rows <= MOST_SMALL_ROWS and max(inputs, *hidden, 0) <= WIDEST_SMALL_LAYER
    before = torch.get_num_threads()
    torch.set_num_threads(1 if is_small else before)
    try:
        yield
    finally:
        torch.set_num_threads(before)
