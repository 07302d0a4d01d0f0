"""The survey's answer. It names no leader where the constant beats most of the methods."""

import pandas as pd

from lapex.report.answers import Scores, capitalised, final_scores, number
from lapex.report.names import in_sentence
from lapex.report.statistics import paired_effect
from lapex.studies.survey.ranking import above_best, best_of
from lapex.studies.survey.settings import BASELINES, TEST_SHARES

RANKINGS = {
    ("boston", "nll"): "On Boston",
    ("digits", "nll"): "On the digits",
    ("simulated", "nll_in"): "In the simulated data's training range",
    ("simulated", "nll_out"): "Outside that range",
    ("digits", "nll_rotation"): "On rotated digits",
}
LAPLACE = "laplace_full"


def _ranking(problem: str, metric: str, table: pd.DataFrame) -> str:
    excess, place = above_best(table), RANKINGS[problem, metric]
    digits = 3 if (problem, metric) == ("digits", "nll") else 2
    methods = [name for name in table if name not in BASELINES]
    if "constant" in table:
        beaten = (table[methods].sub(table.constant, axis=0).mean() > 0).sum()
        if beaten > len(methods) / 2:
            return (
                f"{place}, a constant prediction ({number(table.constant.mean())}) has a lower NLL "
                f"than {beaten} of the {len(methods)} methods. A low NLL there comes mostly from "
                "vague predictions, so that ranking names no winner."
            )
    best, share = best_of(table), TEST_SHARES.get(problem, 0)
    effects = {
        name: paired_effect(excess[name].dropna(), 1, share) for name in table if name != best
    }
    tied = [name for name, effect in effects.items() if effect.low <= 0 <= effect.high]
    text = (
        f"{place}, {in_sentence(best)} leads with an NLL of {number(table[best].mean(), digits)}. "
        f"The median of the {table.shape[1]} entries is {number(table.mean().median(), digits)}."
    )
    if tied:
        text += f" The seeds can't tell {len(tied)} of the others from the leader."
    if LAPLACE in effects:
        rank, gap = excess.mean().rank(method="min")[LAPLACE], effects[LAPLACE].effect
        text += (
            f" Full Laplace is in place {rank:.0f}, and its gap of {number(gap, digits)} is "
            f"{'within' if LAPLACE in tied else 'more than'} chance."
        )
    for name in (name for name, effect in effects.items() if effect.effect < 0):
        entry = capitalised(in_sentence(name))
        text += f" {entry} has only {effects[name].runs} seeds, and has a lower mean on those."
    return text


def _architectures(scores: pd.DataFrame) -> str:
    """Sets Laplace beside no correction and beside the simplest one."""
    means = {
        (shift, method): final_scores(scores, "architectures", f"ece{shift}.{method}").mean()
        for shift in ("", "_rotation")
        for method in ("map", "laplace_last", "temperature_scaling")
    }
    if not (count := len(means["", "map"])):
        return ""
    ece = {key: f"{number(values.mean(), 1)}%" for key, values in means.items()}
    return (
        f"Over {count} MLPs, CNNs, MLP-Mixers and vision transformers, the mean calibration error "
        f"(ECE) is {ece['', 'map']} on the test digits and {ece['_rotation', 'map']} on rotated "
        f"ones. With last-layer Laplace it is {ece['', 'laplace_last']} and "
        f"{ece['_rotation', 'laplace_last']}. With one fitted temperature it is "
        f"{ece['', 'temperature_scaling']} and {ece['_rotation', 'temperature_scaling']}."
    )


def answers(scores: Scores) -> dict[str, list[str]]:
    tables = {ranking: final_scores(scores["survey"], *ranking) for ranking in RANKINGS}
    return {
        "field": [_ranking(*key, table) for key, table in tables.items() if table.shape[1] > 1],
        "experiments": [_architectures(scores["architectures"])],
    }
