"""Searches an ordered list of candidates for the lowest loss, starting from its middle."""

from collections.abc import Callable


def search(loss_of: Callable[[int], float], count: int, held_back: int = 0) -> int:
    """The index of the best candidate that was tried. A candidate that fails has an infinite loss.

    The `held_back` candidates at each end are tried one at a time, and only while the best
    candidate so far is the outermost one on that side.
    """
    losses = {index: loss_of(index) for index in range(held_back, count - held_back)}
    while True:
        best = min(losses, key=losses.__getitem__)
        untried = [i for i in (best - 1, best + 1) if 0 <= i < count and i not in losses]
        if not untried:
            return best
        losses[untried[0]] = loss_of(untried[0])
