"""Chapter 4's finding, with which the report and the README open."""

from lapex.report.answers import Finding, Scores, final_scores, has_small_networks, number
from lapex.studies.exploration import summaries
from lapex.studies.exploration.comparisons import FAVOURITE

SUBJECTS = {"ant_maze": ("Maze covered", "%"), "half_cheetah": ("The cheetah's reward", "")}


def _on_the_cheetah(scores: Scores) -> str:
    if not (lead := summaries.compared(scores, "half_cheetah", "favourite_minus_max")):
        return ""
    outcome = "beats" if lead.low > 0 else "trails" if lead.high < 0 else "doesn't clearly beat"
    return f"On a simulated cheetah it {outcome} the ensemble."


def beside_thesis(scores: Scores) -> list[tuple[str, str, str]]:
    """Chapter 4's rows of the README's table."""
    rows = []
    for problem, (subject, unit) in SUBJECTS.items():
        means = summaries.beside_thesis(scores, problem)
        if FAVOURITE in means.index:
            shown = {"mean of the methods": means.mean(), "the favourite": means.loc[FAVOURITE]}
            for whose, values in shown.items():
                ours, theirs = (number(value, 0) + unit for value in values)
                rows.append((f"{subject}, {whose}", ours, theirs))
    return rows


def findings(scores: Scores) -> list[Finding | None]:
    """The finding needs all of the thesis's explorers in the maze, and random actions."""
    gain = summaries.compared(scores, "ant_maze", "active_minus_random")
    maze = summaries.beside_thesis(scores, "ant_maze")
    correlation = summaries.rank_correlation(maze)
    if not gain or correlation is None:
        return []
    helps, is_same_order = gain.low > 0, correlation >= summaries.SAME_ORDER
    lead = "Seeking uncertainty " + ("beats" if helps else "doesn't clearly beat")
    lead += f" random actions, {'and' if helps == is_same_order else 'but'} the thesis's ranking "
    lead += "of the methods " + ("reproduces." if is_same_order else "doesn't reproduce.")

    random = final_scores(scores["ant_maze"], "ant_maze", "coverage").random.mean()
    ours, theirs = (number(value, 0) for value in maze.loc[FAVOURITE])
    sentences = [
        f"A simulated ant covers {number(maze.ours.mean(), 0)}% of a maze on average, against "
        f"{number(random, 0)}% with random actions.",
        f"The thesis's favourite, a form of subnetwork Laplace, covers {ours}% where the thesis "
        f"has {theirs}%.",
        _on_the_cheetah(scores),
    ]
    if has_small_networks(scores["ant_maze"], "ant_maze", "coverage"):
        sentences.append("We ran far smaller networks, so this can't refute the thesis.")
    return [Finding(lead, list(filter(None, sentences)), "exploration")]
