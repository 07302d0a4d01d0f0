"""Our finding on speed, with which the report and the README open."""

from lapex.report.answers import Finding, Scores, number
from lapex.studies.benchmark.answers import passes
from lapex.studies.benchmark.claims import TOO_SLOW


def findings(scores: Scores) -> list[Finding | None]:
    if not (cost := passes(scores)):
        return []
    sentences = [
        "For speed, the thesis's robots sampled the weights instead.",
        f"At its cheetah's size on a CPU, lapex takes {number(cost.ours, 1)} times as long as "
        f"the thesis's ensemble, and the library laplace-torch {number(cost.library, 0)} times as "
        "long.",
    ]
    if cost.in_small_networks:
        sentences.append(
            "Against the smaller ensemble that we ran, lapex takes "
            f"{number(cost.in_small_networks, 1)} times as long."
        )
    speed = "more slowly than" if cost.ours > TOO_SLOW else "about as fast as"
    lead = f"Linearised subnetwork Laplace predicts {speed} a large ensemble."
    return [Finding(lead, sentences, "speed")]
