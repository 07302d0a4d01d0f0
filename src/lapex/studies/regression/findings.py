"""Chapter 3's findings, with which the report and the README open."""

from lapex.report.answers import Finding, Scores, number
from lapex.report.names import in_sentence
from lapex.studies.regression import summaries
from lapex.studies.regression.settings import UCI_BENCHMARK
from lapex.studies.regression.summaries import BOSTON

MOSTLY = 0.75
"""The share of the thesis's NLLs that must match for its table to count as reproduced."""
DATA = {"simulated": "simulated data", "boston": "Boston's house prices"}


def _reproduction(scores: Scores) -> Finding | None:
    cells = summaries.beside_thesis(scores, "nll")
    if (full := cells[cells.method == "laplace_full"]).empty:
        return None
    is_reproduced = full.matches.all() and cells.matches.mean() >= MOSTLY
    values = (
        f"{number(cell.ours)} on {DATA[cell.problem]} (the thesis has {number(cell.thesis)})"
        for cell in full.itertuples()
    )
    return Finding(
        "The regression results reproduce."
        if is_reproduced
        else "The regression results don't all reproduce.",
        [
            "They are scored by the negative log-likelihood (NLL), which is lower when predictions "
            "and their error bars fit better.",
            f"Full Laplace scores {' and '.join(values)}.",
            f"Of the thesis's {len(cells)} NLLs, {cells.matches.sum()} are within the spread of "
            "our runs.",
        ],
        "regression",
    )


def _choice(scores: Scores) -> Finding | None:
    if (table := summaries.nlls(scores, BOSTON)).empty:
        return None
    if not (best := summaries.first_choice(scores)):
        reason = "The method with the lowest NLL on Boston loses to a constant guess, or falls "
        reason += "behind when it is trained another way."
        return Finding("No method can be recommended.", [reason], "choice")
    means = table.mean().drop(best)
    rival = "ensemble" if "ensemble" in means else means.idxmin()
    sentences = [
        f"Over new random splits of the Boston data it has the lowest NLL, "
        f"{number(table[best].mean())} against {number(means[rival])} for {in_sentence(rival)}."
    ]
    is_tied = rival in summaries.tied(table, BOSTON)
    if {best, rival} <= {*(default := summaries.nlls(scores, UCI_BENCHMARK))}:
        pair = " and ".join(number(default[name].mean()) for name in (best, rival))
        sentences.append(f"With more careful training they have {pair}.")
        is_tied |= rival in (default.mean().idxmin(), *summaries.tied(default, UCI_BENCHMARK))
    if is_tied:
        is_cheaper = rival == "ensemble" and best.startswith("laplace")
        saving = ", but Laplace trains only one network" if is_cheaper else ""
        sentences.append(f"That lead may be chance{saving}.")
    sentences.append("Boston is only one small table.")
    return Finding(f"Try {in_sentence(best)} first.", sentences, "choice")


def _far_from_the_data(scores: Scores) -> Finding | None:
    if not (found := summaries.outside_the_range(scores)):
        return None
    means, constant = found
    held = means.coverage.sort_values(ascending=False)
    best = held.index[0]
    rival = "ensemble" if "ensemble" in held.index[1:] else held.index[1]
    sentences = [
        "On new simulated data outside the training range, its 95% intervals hold "
        f"{number(held[best], 0)}% of the points, against {number(held[rival], 0)}% for "
        f"{in_sentence(rival)}."
    ]
    if constant < means.nll.min():
        sentences.append(
            "But that toy problem rewards wide error bars, and a constant guess beats every method "
            "there."
        )
    lead = f"Far from the data, {in_sentence(best)} is the least overconfident."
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
