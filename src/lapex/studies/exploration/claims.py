"""Chapter 4's claims. A test that changes after its runs were seen says so in `revision`.

Every claim is judged on the thesis's own metric, and no comparison belongs to two claims.
"""

from lapex.report.claim import Claim, Contrast, Side
from lapex.report.names import in_sentence
from lapex.studies.exploration.comparisons import (
    ACTIVE,
    FAVOURITE,
    MAX,
    PREDICTION_ERROR,
    REACTIVE_MAX,
)
from lapex.support.registry import ENVIRONMENTS


def _name(explorers: tuple[str, ...]) -> str:
    return "the active explorers" if explorers == ACTIVE else ""


def _maze(*explorers: str) -> Side:
    return Side("ant_maze", explorers, "coverage", _name(explorers))


def _cheetah(*explorers: str) -> Side:
    return Side("half_cheetah", explorers, "average", _name(explorers))


def _ause(method: str) -> Side:
    explorers = f"{method}-renyi", f"{method}-entropy"
    return Side("half_cheetah", explorers, "average_ause_sum", in_sentence(method))


MAZE = [
    Claim(
        "maze_is_covered",
        "4.4.3",
        "Some models cover over 80% of the maze",
        "The final coverage of at least one row of the thesis's table is above four fifths.",
        "points",
        tuple(Contrast(_maze(explorer), 80.0) for explorer in ACTIVE),
        one_is_enough=True,
        revision="The test was of MAX alone. It now takes any row, as the thesis's words do.",
    ),
    Claim(
        "active_beats_random_in_the_maze",
        "5.1",
        "Active exploration beats random actions in the maze",
        "The active explorers' mean final coverage is above that of random actions.",
        "points",
        (Contrast(_maze(*ACTIVE), _maze("random")),),
        revision="The test was added after the first runs in the maze.",
    ),
]

MODEL_FREE = "Active exploration beats model-free SAC"
OWN_POLICIES = Side("half_cheetah", ("sac",), "average_own", "SAC's own policies")

HALF_CHEETAH = [
    Claim(
        "laplace_beats_max",
        "4.4.3",
        "Laplace exploration beats MAX's ensemble",
        "The final average return of subnetwork Laplace with entropy is above that of the "
        "ensemble with the Rényi utility.",
        "return",
        (Contrast(_cheetah(FAVOURITE), _cheetah(MAX)),),
    ),
    Claim(
        "subnetwork_entropy_is_best",
        "4.4.3",
        "Subnetwork Laplace with entropy is the best of the thesis's new explorers",
        "Its final average return is above that of each other row of the thesis's table, apart "
        "from MAX.",
        "return",
        tuple(
            Contrast(_cheetah(FAVOURITE), _cheetah(other))
            for other in ACTIVE
            if other not in (FAVOURITE, MAX)
        ),
        revision="The test included MAX, which has a claim of its own.",
    ),
    Claim(
        "active_beats_reactive",
        "4.4.3",
        "Active exploration beats reactive",
        "MAX's final average return is above that of each reactive explorer. All three have the "
        "same ensemble.",
        "return",
        tuple(
            Contrast(_cheetah(MAX), _cheetah(reactive))
            for reactive in (REACTIVE_MAX, PREDICTION_ERROR)
        ),
        revision="The active side was the mean of eight explorers, most with other models.",
    ),
    Claim(
        "active_beats_random",
        "5.1",
        "Active exploration beats random actions on HalfCheetah",
        "The active explorers' mean final average return is above that of random actions.",
        "return",
        (Contrast(_cheetah(*ACTIVE), _cheetah("random")),),
    ),
    Claim(
        "active_beats_model_free",
        "5.1",
        MODEL_FREE,
        "The active explorers' mean final average return is above that of SAC's own policies.",
        "return",
        (Contrast(_cheetah(*ACTIVE), OWN_POLICIES),),
        split="SAC's own policies",
    ),
    Claim(
        "active_beats_model_free_evaluated",
        "5.1",
        MODEL_FREE,
        "The active explorers' mean final average return is above what the common evaluator "
        "learns from SAC's buffers.",
        "return",
        (Contrast(_cheetah(*ACTIVE), _cheetah("sac")),),
        split="the common evaluator",
        revision="The test was added after the first returns.",
    ),
    Claim(
        "calibration_ranking_holds",
        "B.2",
        "The ensemble ranks its errors best on HalfCheetah, and the subnetwork next",
        "Averaged over tasks and utilities, the ensemble's AUSE is below the subnetwork's, and "
        "that is below the last layer's and dropout's. The thesis's text ranks nothing, so this "
        "order is read from its Table B.1.",
        "AUSE",
        (
            Contrast(_ause("laplace_subnet_mc"), _ause("ensemble")),
            Contrast(_ause("laplace_last_mc"), _ause("laplace_subnet_mc")),
            Contrast(_ause("dropout"), _ause("laplace_subnet_mc")),
        ),
    ),
]

CLAIMS = [*MAZE, *HALF_CHEETAH]


def runs_behind(side: Side) -> list[tuple[str, str]]:
    """Model-free SAC is one explorer in a claim, and has a run for each task."""
    explorers = [explorer for explorer in side.explorers if explorer != "sac"]
    if "sac" in side.explorers:
        explorers += [f"sac-{task}" for task in ENVIRONMENTS[side.problem].tasks]
    return [(side.problem, explorer) for explorer in explorers]
