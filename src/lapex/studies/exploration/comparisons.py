"""Who is compared with whom in chapter 4. The claims and Table S.12 share these."""

from typing import NamedTuple

MAX, FAVOURITE = "ensemble-renyi", "laplace_subnet_mc-entropy"
LINEARISED, PLANNER = "laplace_subnet-entropy", "laplace_last-information_planned"
REACTIVE_MAX, PREDICTION_ERROR = "ensemble-renyi_reactive", "ensemble-prediction_error_reactive"
MODELS = ("ensemble", "dropout", "laplace_last_mc", "laplace_subnet_mc")
WITH_RENYI = tuple(f"{method}-renyi" for method in MODELS)
WITH_ENTROPY = tuple(f"{method}-entropy" for method in MODELS)
ACTIVE = (*WITH_RENYI, *WITH_ENTROPY)
"""The rows of the thesis's Tables 4.3 and 4.4. The planner is ours, so no claim is about it."""


class Comparison(NamedTuple):
    """The mean of the `first` explorers minus that of the `second`."""

    first: tuple[str, ...]
    second: tuple[str, ...]
    second_suffix: str = ""
    """Added to the second side's metrics. Model-free SAC's own policies have `_own`."""


COMPARISONS = {
    "favourite_minus_max": Comparison((FAVOURITE,), (MAX,)),
    "renyi_minus_entropy": Comparison(WITH_RENYI, WITH_ENTROPY),
    "max_minus_reactive": Comparison((MAX,), (REACTIVE_MAX,)),
    "max_minus_prediction_error": Comparison((MAX,), (PREDICTION_ERROR,)),
    "active_minus_random": Comparison(ACTIVE, ("random",)),
    "active_minus_correlated": Comparison(ACTIVE, ("correlated",)),
    "active_minus_sac": Comparison(ACTIVE, ("sac",)),
    "active_minus_own_sac": Comparison(ACTIVE, ("sac",), "_own"),
    "planner_minus_max": Comparison((PLANNER,), (MAX,)),
    "planner_minus_correlated": Comparison((PLANNER,), ("correlated",)),
}
"""`labels.yaml` has their labels."""
