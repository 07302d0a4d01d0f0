"""What a linearised prediction costs, at the thesis's size and at the size that chapter 4 ran."""

from typing import NamedTuple

from lapex.report.answers import TIMINGS, Scores, final_scores, has_small_networks, number


class Passes(NamedTuple):
    """The cost of a linearised subnetwork prediction, in passes through the ensemble."""

    ours: float
    library: float
    in_small_networks: float | None
    """From Table S.2, if that was run at the laptop scale."""


def _in_small_networks(scores: Scores) -> float | None:
    place = scores["trials"], "half_cheetah", "predict_ms"
    times = final_scores(*place).mean()
    if not has_small_networks(*place) or not {"laplace_subnet", "ensemble"} <= {*times.index}:
        return None
    return float(times.laplace_subnet / times.ensemble)


def passes(scores: Scores) -> Passes | None:
    ours, library = (
        final_scores(scores[TIMINGS], "benchmark", f"ensemble_passes_{name}").mean()
        for name in ("lapex", "library")
    )
    if ours.empty or library.empty:
        return None
    return Passes(ours.item(), library.item(), _in_small_networks(scores))


def answers(scores: Scores) -> dict[str, list[str]]:
    if not (cost := passes(scores)):
        return {"speed": []}
    text = (
        "At the size that the thesis states for HalfCheetah, a linearised subnetwork prediction "
        f"costs {number(cost.ours, 1)} passes in lapex. It costs {number(cost.library, 0)} in "
        "laplace-torch, with the fastest backend and batch size that we found. Both are on a CPU."
    )
    if cost.in_small_networks:
        text += (
            " Our chapter 4 has fewer members in its ensemble, so a pass is cheaper. With its "
            f"evaluator's network, the cost is {number(cost.in_small_networks, 1)} passes "
            "(Table S.2)."
        )
    return {"speed": [text]}
