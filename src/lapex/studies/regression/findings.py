"""Chapter 3's findings, with which the report and the README open."""

from lapex.report import thesis_values
from lapex.report.answers import Finding, Scores, number, values_of
from lapex.report.names import in_sentence
from lapex.studies.regression import summaries
from lapex.studies.regression.settings import UCI_BENCHMARK
from lapex.studies.regression.summaries import BOSTON

MOSTLY = 0.75
"""The share of the thesis's NLLs that must match for its table to count as reproduced."""
DATA = {"simulated": "simulated data", "boston": "the Boston housing data"}


def _reproduction(scores: Scores) -> Finding | None:
    """This needs all of the thesis's table, so a narrowed or a diverged run can't flatter it."""
    cells = summaries.beside_thesis(scores, "nll")
    if len(cells) < len(thesis_values.of_table("3.1").query("metric == 'nll'")):
        return None
    full = cells[cells.method == "laplace_full"]
    is_reproduced = full.matches.all() and cells.matches.mean() >= MOSTLY
    values = (
        f"{number(cell.ours)} on {DATA[cell.problem]} (the thesis has {number(cell.thesis)})"
        for cell in full.itertuples()
    )
    sentences = [
        "The score is the negative log-likelihood (NLL), which is lower when predictions and their "
        "error bars fit better.",
        f"Full Laplace scores {' and '.join(values)}.",
        f"Of the thesis's {len(cells)} NLLs, {cells.matches.sum()} are in the range that our runs "
        "predict.",
    ]
    outcome = "reproduce" if is_reproduced else "don't all reproduce"
    return Finding(f"The regression results {outcome}.", sentences, "regression")


def _choice(scores: Scores) -> Finding | None:
    if (table := summaries.nlls(scores, BOSTON)).empty:
        return None
    if not (best := summaries.first_choice(scores)):
        reason = "The method with the lowest NLL on Boston loses to a constant guess, or falls "
        reason += "behind when it is trained another way."
        return Finding("No method can be recommended.", [reason], "choice")
    means = table.mean().drop(best)
    rival = "ensemble" if "ensemble" in means else means.idxmin()
    rivals = dict.fromkeys([rival, "laplace_full"])
    others = values_of(means, rivals, 2)
    sentences = [
        f"Over new random splits of Boston it has the lowest NLL of {table.shape[1]} methods, "
        f"{number(table[best].mean())} against {others}."
    ]
    is_tied = rival in summaries.tied(table, BOSTON)
    if {best, rival} <= {*(default := summaries.nlls(scores, UCI_BENCHMARK))}:
        sentences.append(
            f"With lapex's default training and more rows it has {number(default[best].mean())}, "
            f"against {values_of(default.mean().drop(best), rivals, 2)}."
        )
        is_tied |= rival in summaries.leaders(default, UCI_BENCHMARK)
    caveat = "This is one small data set"
    sentences.append(f"{caveat}, and the lead may be chance." if is_tied else f"{caveat}.")
    return Finding(f"For regression, try {in_sentence(best)} first.", sentences, "choice")


def _far_from_the_data(scores: Scores) -> Finding | None:
    if not (found := summaries.outside_the_range(scores)):
        return None
    means, constant = found
    held = means.coverage.sort_values(ascending=False)
    best = held.index[0]
    rival = "ensemble" if "ensemble" in held.index[1:] else held.index[1]
    sentences = [
        f"On new simulated data, its 95% intervals hold {number(held[best], 0)}% of those points, "
        f"against {number(held[rival], 0)}% for {in_sentence(rival)}."
    ]
    if constant < means.nll.min():
        sentences.append(
            "But this toy problem rewards width: on those points, no method has a lower NLL than "
            "one wide, constant guess."
        )
    lead = (
        f"Far from the training points, {in_sentence(best)} is the least overconfident of "
        f"{len(held)} methods."
    )
    return Finding(lead, sentences, "choice")


def beside_thesis(scores: Scores) -> list[tuple[str, str, str]]:
    """Chapter 3's rows of the README's table."""
    cells = summaries.beside_thesis(scores, "nll")
    return [
        (
            f"NLL of {in_sentence(cell.method)} on {in_sentence(cell.problem)}",
            number(cell.ours),
            number(cell.thesis),
        )
        for cell in cells[cells.method.isin(["ensemble", "laplace_full"])].itertuples()
    ]


def findings(scores: Scores) -> list[Finding | None]:
    return [_reproduction(scores), _choice(scores), _far_from_the_data(scores)]
