"""Convergence thresholds for the diagnostics of Markov chains."""

from collections.abc import Mapping

MOST_R_HAT, LEAST_ESS = 1.05, 100


def convergence_warning(diagnostics: Mapping[str, float]) -> str | None:
    """Say how the diagnostics miss the thresholds, or return None if they meet them."""
    if not diagnostics or (diagnostics["r_hat"] <= MOST_R_HAT and diagnostics["ess"] >= LEAST_ESS):
        return None
    return (
        f"its worst R-hat is {diagnostics['r_hat']:.2f} and its least effective sample size "
        f"{diagnostics['ess']:.0f}, against limits of {MOST_R_HAT} and {LEAST_ESS}"
    )
