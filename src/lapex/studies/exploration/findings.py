"""Chapter 4's finding, with which the report and the README open."""

from lapex.report.answers import Finding, Scores, final_scores, has_small_networks, number, span
from lapex.studies.exploration import summaries
from lapex.studies.exploration.comparisons import ACTIVE, WITH_ENTROPY, WITH_RENYI

# The maze's two utilities stand apart, since their gaps from the thesis would cancel in one mean.
ROWS = [
    ("Maze covered when seeking disagreement", "ant_maze", WITH_RENYI, "%"),
    ("Maze covered when seeking variance", "ant_maze", WITH_ENTROPY, "%"),
    ("Cheetah's reward: ours final, the thesis's peak", "half_cheetah", ACTIVE, ""),
]


def beside_thesis(scores: Scores) -> list[tuple[str, str, str]]:
    """Chapter 4's rows of the README's table."""
    rows = []
    for subject, problem, explorers, unit in ROWS:
        if len(means := summaries.beside_thesis(scores, problem)) == len(ACTIVE):
            ours, theirs = (number(value, 0) + unit for value in means.loc[list(explorers)].mean())
            rows.append((subject, ours, theirs))
    return rows


def _against_random_actions(scores: Scores, task: str) -> str:
    """The explorers must beat both kinds of random actions, the uniform and the correlated."""
    names = "active_minus_random", "active_minus_correlated"
    compared = (summaries.compared(scores, "half_cheetah", name, task) for name in names)
    if not (leads := list(filter(None, compared))):
        return ""
    if any(lead.high < 0 for lead in leads):
        return "trail"
    return "beat" if all(lead.low > 0 for lead in leads) else "don't clearly beat"


def _on_the_cheetah(scores: Scores) -> str:
    """The tasks are given apart, since a lead in their mean may come from one alone."""
    running, flipping = (_against_random_actions(scores, task) for task in ("running", "flipping"))
    if not (running and flipping):
        return ""
    if running == flipping:
        return f"In teaching a cheetah to run and flip, the methods {running} random actions."
    return (
        f"In teaching a cheetah, the methods {flipping} random actions at flipping, but {running} "
        "them at running."
    )


def findings(scores: Scores) -> list[Finding | None]:
    """The finding needs all of the thesis's explorers in the maze, and random actions."""
    gain = summaries.compared(scores, "ant_maze", "active_minus_random")
    maze = summaries.beside_thesis(scores, "ant_maze")
    correlation = summaries.rank_correlation(maze)
    if not gain or correlation is None:
        return []
    is_small = has_small_networks(scores["ant_maze"], "ant_maze", "coverage")
    helps, is_same_order = gain.low > 0, correlation >= summaries.SAME_ORDER
    lead = "With small networks, seeking" if is_small else "Seeking"
    lead += " uncertainty " + ("beats" if helps else "doesn't clearly beat")
    lead += f" random actions in a maze, {'and' if helps == is_same_order else 'but'} the thesis's "
    lead += "ranking " + ("reproduces." if is_same_order else "doesn't reproduce.")

    random = final_scores(scores["ant_maze"], "ant_maze", "coverage").random.mean()
    subnetwork, ensemble = (maze.filter(like=name, axis=0) for name in ("subnet", "ensemble"))
    sentences = [
        f"Averaged over the methods, a robot ant covers {number(maze.ours.mean(), 0)}% of the "
        f"maze, against {number(random, 0)}% at random.",
        f"The thesis's subnetwork Laplace covers {span(subnetwork.thesis, 0, '%')}.",
        f"Ours covers {span(subnetwork.ours, 0, '%')}, and our ensemble "
        f"{span(ensemble.ours, 0, '%')}.",
        _on_the_cheetah(scores),
        "We haven't tested whether larger networks would do better." if is_small else "",
    ]
    return [Finding(lead, list(filter(None, sentences)), "exploration")]
