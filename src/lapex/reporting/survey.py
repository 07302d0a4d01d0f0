"""Reads the survey's runs: each seed's scores, and those that take more than one run to compute."""

from collections.abc import Iterator, Sequence

import numpy as np

from lapex.datasets.simulated import true_mean, true_noise
from lapex.records import Arrays, Record

OWN_SCORES = ("duq", "ddu")
"""Their epistemic score is a distance, and no part of the predictive entropy."""


def is_gold_standard(run: Record) -> bool:
    return (run.header["method"], run.header["utility"]) == ("hmc", "")


def by_seed(run: Record, problem: str) -> dict[int, Arrays]:
    groups = {seed: run.group(f"{problem}.{seed}") for seed in run.header["seeds"]}
    return {seed: arrays for seed, arrays in groups.items() if arrays}


def distance(band: Arrays, other: Arrays) -> float:
    """The 2-Wasserstein distance between two Gaussian predictives, as a mean along x."""
    first, second = (np.sqrt(one["aleatoric"] + one["epistemic"]) for one in (band, other))
    return float(np.hypot(band["mean"] - other["mean"], first - second).mean())


def error_split(band: Arrays) -> dict[str, float]:
    """E (y − f(x, θ))² over the noise and the posterior is their sum. Each is a mean along x."""
    return {
        "squared_bias": float(np.mean((band["mean"] - true_mean(band["x"])) ** 2)),
        "variance": float(np.mean(band["epistemic"])),
        "noise": float(np.mean(true_noise(band["x"]) ** 2)),
    }


def score_rows(runs: Sequence[Record]) -> Iterator[tuple[object, ...]]:
    """In the columns of `lapex.reporting.scores`."""
    gold = {
        (run.header["scale"], seed): band
        for run in runs
        if is_gold_standard(run)
        for seed, band in by_seed(run, "simulated").items()
    }
    for run in runs:
        scale, method, option = (run.header[key] for key in ("scale", "method", "utility"))
        for event in run.header["diverged"]:
            yield scale, event["problem"], method, option, event["seed"], "diverged", None, 1
        for result in run.header["results"]:
            problem, seed, scores = result["problem"], result["seed"], dict(result["scores"])
            if problem == "simulated":
                band = by_seed(run, problem)[seed]
                scores |= error_split(band)
                if (scale, seed) in gold:
                    scores["hmc_distance"] = distance(band, gold[scale, seed])
            for metric, value in scores.items():
                if not (method in OWN_SCORES and metric.startswith("epistemic_")):
                    yield scale, problem, method, option, seed, metric, None, value
