"""The thesis's claim about speed."""

from lapex.report.claim import Claim, Contrast, Side

CLAIMS = [
    Claim(
        "linearisation_is_slow_in_laplace_torch",
        "4.3.1",
        "Linearisation is too slow for HalfCheetah, in laplace-torch",
        "A linearised subnetwork prediction costs more than two passes of the ensemble.",
        "passes",
        (Contrast(Side("benchmark", ("laplace",), "ensemble_passes_library", "its cost"), 2.0),),
    ),
]
