"""How much of a state space a run has visited."""

from itertools import combinations

import numpy as np

BINS, MOST_PAIRS = 20, 200


def state_coverage(states: np.ndarray, low: np.ndarray, high: np.ndarray) -> float:
    """The percentage of a grid from low to high that states (n, d) visit.

    On a grid of many dimensions, every state would have a separate cell. So the result is the
    mean over grids of two dimensions at a time. Constant dimensions are left out. A state
    outside the range counts for the nearest cell on the border.
    """
    varies = high > low
    shares = (states[:, varies] - low[varies]) / (high - low)[varies]
    bins = (BINS * shares).astype(int).clip(0, BINS - 1).T
    if len(bins) < 2:
        return 100 * len(np.unique(bins)) / BINS if len(bins) else 100.0
    pairs = list(combinations(bins, 2))
    visited = [len(np.unique(a * BINS + b)) for a, b in pairs[:: 1 + len(pairs) // MOST_PAIRS]]
    return 100 * float(np.mean(visited)) / BINS**2
