"""Our finding on speed, with which the report and the README open."""

from lapex.report.answers import Finding, Scores, number
from lapex.studies.benchmark.answers import passes
from lapex.studies.benchmark.claims import TOO_SLOW


def findings(scores: Scores) -> list[Finding | None]:
    if not (cost := passes(scores)):
        return []
    sentences = [
        "The thesis found it too slow for its robots.",
        f"At their size on a CPU, a prediction of ours takes {number(cost.ours, 1)} times as long "
        f"as the ensemble's, and one of the thesis's library "
        f"{number(cost.library, 0)} times.",
    ]
    if cost.in_small_networks:
        sentences.append(
            "Beside the small ensemble that we ran, ours takes "
            f"{number(cost.in_small_networks, 1)} times as long."
        )
    if cost.ours > TOO_SLOW:
        return [Finding("Linearised Laplace is slower than the ensemble.", sentences, "speed")]
    return [Finding("Linearised Laplace needn't be slow in large networks.", sentences, "speed")]
