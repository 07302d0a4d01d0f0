"""The thesis's claim about speed."""

from lapex.report.claim import Claim, Contrast, Side

TOO_SLOW = 2.0
"""A prediction is too slow if it costs more passes of the ensemble than this."""
IN_THE_LIBRARY = Side("benchmark", ("laplace",), "ensemble_passes_library", "its prediction")

CLAIMS = [
    Claim(
        "linearisation_is_slow_in_laplace_torch",
        "4.3.1",
        "Linearisation is too slow for HalfCheetah, in laplace-torch",
        "A linearised subnetwork prediction costs more than two passes of the ensemble. The "
        "thesis gives no timing, so that limit is ours.",
        "passes",
        (Contrast(IN_THE_LIBRARY, TOO_SLOW),),
    ),
]
