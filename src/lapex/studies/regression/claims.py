"""Chapter 3's claims. Change a test only before the runs that it will judge are made."""

from dataclasses import replace
from itertools import product

from lapex.reporting.claim import Claim, Contrast, Side


def _lower(metric: str, problem: str, better: str, worse: str) -> tuple[Contrast, ...]:
    """The contrasts that each method in `better` has a lower metric than each in `worse`."""
    return tuple(
        Contrast(Side(problem, (high,), metric), Side(problem, (low,), metric))
        for low, high in product(better.split(), worse.split())
    )


def _on_both_splits(claim: Claim) -> list[Claim]:
    def fresh(side: Side | float) -> Side:
        assert isinstance(side, Side)
        return side._replace(problem=f"{side.problem}_resampled")

    contrasts = tuple(Contrast(*map(fresh, contrast)) for contrast in claim.contrasts)
    return [
        replace(claim, split="the thesis's split"),
        replace(claim, name=f"{claim.name}_resampled", contrasts=contrasts, split="fresh splits"),
    ]


NOT_LAPLACE = "map ensemble dropout"

CHAPTER_3 = [
    Claim(
        "laplace_leads_out_of_distribution",
        "3.2.1",
        "Full Laplace is best out of distribution",
        "On the simulated data's out-of-distribution points, its NLL is below MAP's, the "
        "ensemble's and dropout's.",
        "nats",
        _lower("nll_out", "simulated", "laplace_full", NOT_LAPLACE),
    ),
    Claim(
        "laplace_leads_on_boston",
        "3.2.2",
        "Full Laplace is best on Boston",
        "Its NLL is below MAP's, the ensemble's and dropout's.",
        "nats",
        _lower("nll", "boston", "laplace_full", NOT_LAPLACE),
    ),
    Claim(
        "last_layer_is_weak",
        "3.2.1",
        "The last layer alone is not enough",
        "On the simulated data, its NLL is above both the full network's and the subnetwork's.",
        "nats",
        _lower("nll", "simulated", "laplace_full laplace_subnet", "laplace_last"),
    ),
    Claim(
        "subnetwork_substitutes",
        "3.2.1",
        "A subnetwork is as good as the full network",
        "On both data sets, its NLL is within the margin of full Laplace's, or below it.",
        "nats",
        _lower("nll", "simulated", "laplace_subnet", "laplace_full")
        + _lower("nll", "boston", "laplace_subnet", "laplace_full"),
        margin=0.2,
    ),
    Claim(
        "dropout_is_overconfident",
        "3.2.2",
        "MC dropout is overconfident",
        "On Boston, its NLL is above the ensemble's, full Laplace's and the subnetwork's. A poor "
        "fit raises the NLL too, so read this beside the coverage in Figure S.1.",
        "nats",
        _lower("nll", "boston", "ensemble laplace_full laplace_subnet", "dropout"),
    ),
    Claim(
        "laplace_ranks_errors_best",
        "3.2.1",
        "Full and subnetwork Laplace rank their errors best",
        "On the simulated data, both have a lower AUSE, in the thesis's form, than every other "
        "method.",
        "AUSE",
        _lower(
            "ause_sum", "simulated", "laplace_full laplace_subnet", f"{NOT_LAPLACE} laplace_last"
        ),
    ),
]

CLAIMS = [each for claim in CHAPTER_3 for each in _on_both_splits(claim)]
