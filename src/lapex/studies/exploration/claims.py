"""Chapter 4's claims. A test that changes after its runs were seen says so in `revision`."""

from dataclasses import replace

from lapex.reporting.claim import Claim, Contrast, Side
from lapex.reporting.names import label
from lapex.settings.names import split_explorer

MAX, FAVOURITE = "ensemble-renyi", "laplace_subnet_mc-entropy"
ACTIVE = tuple(
    f"{method}-{utility}"
    for utility in ("renyi", "entropy")
    for method in ("ensemble", "dropout", "laplace_last_mc", "laplace_subnet_mc")
)
"""The rows of the thesis's Tables 4.3 and 4.4. The planner is ours, so no claim is about it."""


def _with(utility: str) -> tuple[str, ...]:
    return tuple(explorer for explorer in ACTIVE if explorer.endswith(f"-{utility}"))


def _name(explorers: tuple[str, ...]) -> str:
    """What the report calls a mean over several explorers."""
    if explorers == ACTIVE:
        return "the active explorers"
    methods, utilities = map(set, zip(*map(split_explorer, explorers), strict=True))
    return "" if len(explorers) == 1 else label(min(methods if len(methods) == 1 else utilities))


def _maze(*explorers: str) -> Side:
    return Side("ant_maze", explorers, "coverage", _name(explorers))


def _cheetah(*explorers: str, metric: str = "average") -> Side:
    return Side("half_cheetah", explorers, metric, _name(explorers))


def _ause(method: str) -> Side:
    return _cheetah(f"{method}-renyi", f"{method}-entropy", metric="average_ause_sum")


def _on_both_metrics(claim: Claim, test: str) -> list[Claim]:
    """A claim about returns, and the same claim about task error, where lower is better."""

    def error(side: Side | float) -> Side:
        assert isinstance(side, Side)
        return side._replace(metric="task_error")

    contrasts = tuple(Contrast(error(worse), error(better)) for better, worse in claim.contrasts)
    name, metric = f"{claim.name}_task_error", "task error"
    ours = replace(claim, contrasts=contrasts, name=name, test=test, unit=metric, split=metric)
    return [
        replace(claim, split="the thesis's metric"),
        replace(ours, revision="The test on task error was added after the first returns."),
    ]


ADDED_LATER = "The test was added after the first runs in the maze."

MAZE = [
    Claim(
        "maze_is_covered",
        "4.4.3",
        "Some models cover most of the maze",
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
        revision=ADDED_LATER,
    ),
    Claim(
        "renyi_beats_entropy_in_the_maze",
        "4.4.3",
        "The Rényi utility beats entropy in the maze",
        "The four models' mean final coverage is higher with Rényi than with entropy, as in the "
        "thesis's Table 4.3.",
        "points",
        (Contrast(_maze(*_with("renyi")), _maze(*_with("entropy"))),),
        revision=ADDED_LATER,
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
            "Laplace exploration beats MAX's ensemble",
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
            "Active exploration beats random actions on HalfCheetah",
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

CLAIMS = [*MAZE, *HALF_CHEETAH]
