"""The claims and their tests. Change a test only before the runs that it will judge are made."""

from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

from lapex.registry import ENVIRONMENTS


class Side(NamedTuple):
    """A score for each seed: the mean of a metric over some explorers, at the last checkpoint."""

    problem: str
    explorers: tuple[str, ...]
    metric: str


class Contrast(NamedTuple):
    """The claim is that `larger` exceeds `smaller`. Seeds are paired."""

    larger: Side
    smaller: Side | float


@dataclass(frozen=True)
class Claim:
    name: str
    section: str
    statement: str
    test: str
    unit: str
    contrasts: tuple[Contrast, ...]
    """All of them must hold, unless `one_is_enough`."""
    margin: float = 0.0
    """For "as good as": the shortfall that still counts as a match."""
    split: str = ""
    """What it is judged on, if it is judged in more than one way."""
    one_is_enough: bool = False

    @property
    def depends_on_scale(self) -> bool:
        """Chapter 3 and the benchmark have the thesis's sizes at the laptop scale too."""
        return self.contrasts[0].larger.problem in ENVIRONMENTS


def _lower(metric: str, problem: str, better: str, worse: str) -> tuple[Contrast, ...]:
    """Each method in `better` has a lower metric than each in `worse`."""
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

MAX, FAVOURITE = "ensemble-renyi", "laplace_subnet_mc-entropy"
ACTIVE = tuple(
    f"{method}-{utility}"
    for utility in ("renyi", "entropy")
    for method in ("ensemble", "dropout", "laplace_last_mc", "laplace_subnet_mc")
)
"""The rows of the thesis's Tables 4.3 and 4.4. The planner is ours, so no claim has it."""


def _with(utility: str) -> tuple[str, ...]:
    return tuple(explorer for explorer in ACTIVE if explorer.endswith(f"-{utility}"))


def _maze(*explorers: str) -> Side:
    return Side("ant_maze", explorers, "coverage")


def _cheetah(*explorers: str, metric: str = "average") -> Side:
    return Side("half_cheetah", explorers, metric)


def _ause(method: str) -> Side:
    return _cheetah(f"{method}-renyi", f"{method}-entropy", metric="average_ause_sum")


def _on_both_metrics(claim: Claim, test: str) -> list[Claim]:
    """A ranking by return, and the same ranking by task error, where lower is better."""

    def error(side: Side | float) -> Side:
        assert isinstance(side, Side)
        return side._replace(metric="task_error")

    contrasts = tuple(Contrast(error(worse), error(better)) for better, worse in claim.contrasts)
    name, metric = f"{claim.name}_task_error", "task error"
    return [
        replace(claim, split="the thesis's metric"),
        replace(claim, contrasts=contrasts, name=name, test=test, unit=metric, split=metric),
    ]


def _speed(implementation: str) -> tuple[Contrast, ...]:
    return (Contrast(Side("benchmark", ("laplace",), f"ensemble_passes_{implementation}"), 2.0),)


MAZE = [
    Claim(
        "maze_is_covered",
        "4.4.3",
        "Some models cover most of the maze",
        "The final coverage of at least one row of the thesis's table is above four fifths.",
        "points",
        tuple(Contrast(_maze(explorer), 80.0) for explorer in ACTIVE),
        one_is_enough=True,
    ),
    Claim(
        "active_beats_random_in_the_maze",
        "5.1",
        "Active exploration beats random actions in the maze",
        "The active explorers' mean final coverage is above that of random actions.",
        "points",
        (Contrast(_maze(*ACTIVE), _maze("random")),),
    ),
    Claim(
        "renyi_beats_entropy_in_the_maze",
        "4.4.3",
        "The Rényi utility beats entropy in the maze",
        "The four models' mean final coverage is higher with Rényi than with entropy, as in the "
        "thesis's Table 4.3.",
        "points",
        (Contrast(_maze(*_with("renyi")), _maze(*_with("entropy"))),),
    ),
]

HALF_CHEETAH = [
    *_on_both_metrics(
        Claim(
            "subnetwork_entropy_is_best",
            "4.4.3",
            "Subnetwork Laplace with entropy is best on HalfCheetah",
            "Its final average return is above that of each other row of the thesis's table.",
            "return",
            tuple(Contrast(_cheetah(FAVOURITE), _cheetah(e)) for e in ACTIVE if e != FAVOURITE),
        ),
        "Its final task error is below that of each other row of the thesis's table.",
    ),
    *_on_both_metrics(
        Claim(
            "laplace_beats_max",
            "4.4.3",
            "Laplace exploration beats MAX",
            "The final average return of subnetwork Laplace with entropy is above that of the "
            "ensemble with the Rényi utility.",
            "return",
            (Contrast(_cheetah(FAVOURITE), _cheetah(MAX)),),
        ),
        "The final task error of subnetwork Laplace with entropy is below that of the ensemble "
        "with the Rényi utility.",
    ),
    *_on_both_metrics(
        Claim(
            "active_beats_reactive",
            "4.4.3",
            "Active exploration beats reactive",
            "The active explorers' mean final average return is above each reactive explorer's.",
            "return",
            tuple(
                Contrast(_cheetah(*ACTIVE), _cheetah(f"ensemble-{utility}_reactive"))
                for utility in ("renyi", "prediction_error")
            ),
        ),
        "The active explorers' mean final task error is below each reactive explorer's.",
    ),
    *_on_both_metrics(
        Claim(
            "active_beats_random",
            "5.1",
            "Active exploration beats random actions",
            "The active explorers' mean final average return is above that of random actions.",
            "return",
            (Contrast(_cheetah(*ACTIVE), _cheetah("random")),),
        ),
        "The active explorers' mean final task error is below that of random actions.",
    ),
    *_on_both_metrics(
        Claim(
            "active_beats_model_free",
            "5.1",
            "Active exploration beats model-free SAC",
            "The active explorers' mean final average return is above that of SAC's own policies.",
            "return",
            (Contrast(_cheetah(*ACTIVE), _cheetah("sac", metric="average_own")),),
        ),
        "The active explorers' mean final task error is below that of SAC's buffers, each of "
        "which is scored on the task that it was collected for.",
    ),
    Claim(
        "calibration_ranking_holds",
        "B.2",
        "The ensemble ranks its errors best on HalfCheetah, and the subnetwork next",
        "Averaged over tasks and utilities as in the thesis's Table B.1, the ensemble's AUSE is "
        "below the subnetwork's, and that is below the last layer's and dropout's.",
        "AUSE",
        (
            Contrast(_ause("laplace_subnet_mc"), _ause("ensemble")),
            Contrast(_ause("laplace_last_mc"), _ause("laplace_subnet_mc")),
            Contrast(_ause("dropout"), _ause("laplace_subnet_mc")),
        ),
    ),
]

SPEED = [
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

CHAPTER_4 = [*MAZE, *HALF_CHEETAH, *SPEED]
CLAIMS = [*(each for claim in CHAPTER_3 for each in _on_both_splits(claim)), *CHAPTER_4]
