"""Whether Markov chains have mixed (Gelman et al. 2013)."""

import torch
from pyro.ops.stats import effective_sample_size, split_gelman_rubin
from torch import Tensor

STUCK = 1e6
"""The R-hat of chains that never move, in place of infinity."""


def diagnose(traces: Tensor) -> dict[str, float]:
    """Compute the worst and median split R-hat and ESS of traces (chains, draws, quantities)."""
    traces = traces.double().cpu()
    r_hat = split_gelman_rubin(traces).nan_to_num(STUCK, STUCK)
    moves = traces.var(1).amin(0) > 0  # a constant trace would spoil the other estimates
    size = torch.zeros_like(r_hat)
    if moves.any():
        size[moves] = effective_sample_size(traces[..., moves]).nan_to_num(0).abs()
    size = size.clamp(max=traces.shape[0] * traces.shape[1])
    return {
        "r_hat": float(r_hat.max()),
        "r_hat_median": float(r_hat.median()),
        "ess": float(size.min()),
        "ess_median": float(size.median()),
    }
