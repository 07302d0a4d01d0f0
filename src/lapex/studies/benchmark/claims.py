"""The claims about speed. Change a test only before the runs that it will judge are made."""

from lapex.reporting.claim import Claim, Contrast, Side


def _speed(implementation: str) -> tuple[Contrast, ...]:
    return (Contrast(Side("benchmark", ("laplace",), f"ensemble_passes_{implementation}"), 2.0),)


CLAIMS = [
    Claim(
        "linearisation_is_slow_in_laplace_torch",
        "4.3.1",
        "Linearisation is too slow for HalfCheetah, in laplace-torch",
        "A linearised subnetwork prediction costs more than two passes of the ensemble.",
        "passes",
        _speed("library"),
    ),
    Claim(
        "linearisation_is_slow",
        "4.3.1",
        "Linearisation is too slow for HalfCheetah, however it is computed",
        "With only the subnetwork's Jacobian formed, it still costs more than two passes.",
        "passes",
        _speed("lapex"),
    ),
]
