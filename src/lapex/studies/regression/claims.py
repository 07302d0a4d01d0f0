"""Chapter 3's claims. A test that changes after its runs were seen says so in `revision`."""

from dataclasses import replace
from itertools import product

from lapex.report.claim import Claim, Contrast, Side
from lapex.studies.regression import row_scores
from lapex.studies.regression.row_scores import LEVEL
from lapex.studies.regression.shared_rows import TEST_SHARES


def _lower(metric: str, problem: str, better: str, worse: str) -> tuple[Contrast, ...]:
    """The contrasts that each method in `better` has a lower metric than each in `worse`."""
    return tuple(
        Contrast(Side(problem, (high,), metric), Side(problem, (low,), metric))
        for low, high in product(better.split(), worse.split())
    )


def _on_both_splits(claim: Claim) -> list[Claim]:
    def fresh(side: Side | float) -> Side | float:
        if not isinstance(side, Side):
            return side
        problem = f"{side.problem}_resampled"
        return side._replace(problem=problem, test_share=TEST_SHARES.get(problem, 0))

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
        "Full Laplace beats MAP, the ensemble and MC dropout out of distribution",
        "On the simulated data's out-of-distribution points, its NLL is below each of theirs.",
        "nats",
        _lower("nll_out", "simulated", "laplace_full", NOT_LAPLACE),
    ),
    Claim(
        "laplace_leads_on_boston",
        "3.2.2",
        "Full Laplace is best on Boston",
        "Its NLL is below that of each of the other five methods.",
        "nats",
        _lower("nll", "boston", "laplace_full", f"{NOT_LAPLACE} laplace_last laplace_subnet"),
        revision="The test left out the other two forms of Laplace, which the thesis's words "
        "include. It was then inconclusive on both kinds of split.",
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
        "A subnetwork is a good alternative to the full network",
        "On both data sets, its NLL is within a margin of full Laplace's, or below it. The thesis "
        "gives no margin, so that is ours.",
        "nats",
        _lower("nll", "simulated", "laplace_subnet", "laplace_full")
        + _lower("nll", "boston", "laplace_subnet", "laplace_full"),
        margin=0.2,
    ),
    Claim(
        "dropout_is_overconfident",
        "3.2.2",
        "On Boston, MC dropout is overconfident, and more so than the ensemble",
        "Its 95% prediction intervals hold fewer than 95% of the test rows, and fewer than the "
        "ensemble's hold.",
        "points",
        (
            Contrast(LEVEL, Side("boston", ("dropout",), "coverage")),
            *_lower("coverage", "boston", "dropout", "ensemble"),
        ),
        revision="The test compared NLLs, which a poor fit raises too, and it supported the claim. "
        "On coverage, the verdict on the thesis's split reversed to “contradicted”. Those runs had "
        "trained dropout for a quarter of the notebook's epochs. Its training and the ensemble's "
        "now follow the notebook.",
    ),
    Claim(
        "rivals_are_overconfident_out_of_distribution",
        "3.2.1",
        "The ensemble, MC dropout and the last layer are overconfident out of distribution",
        "The 95% prediction intervals of each hold fewer than 95% of the simulated data's "
        "out-of-distribution points.",
        "points",
        tuple(
            Contrast(LEVEL, Side("simulated", (method,), "coverage_out"))
            for method in ("ensemble", "dropout", "laplace_last")
        ),
        revision="The test was added together with that of MC dropout's coverage on Boston.",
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

resamples = row_scores.resamples
