"""Reads each seed's scores from the survey's runs, and adds those that compare two runs."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from lapex.datasets.simulated import true_mean, true_noise
from lapex.records import Arrays, Record
from lapex.report import scores as per_seed
from lapex.report.scores import Score
from lapex.studies.survey.settings import SHARED_PRIOR

BY_DISTANCE = ("duq", "ddu")
"""The methods whose epistemic score is a distance, and not a part of the predictive entropy."""


def is_plain_hmc(run: Record) -> bool:
    return (run.header["method"], run.header["utility"]) == ("hmc", "")


def by_seed(run: Record, problem: str) -> dict[int, Arrays]:
    groups = {seed: run.group(f"{problem}.{seed}") for seed in run.header["seeds"]}
    return {seed: arrays for seed, arrays in groups.items() if arrays}


def under_shared_prior(run: Record) -> dict[int, Arrays]:
    """Each seed's band on the simulated data under HMC's prior, if the method can have that."""
    groups = {seed: run.group(f"simulated.{seed}.{SHARED_PRIOR}") for seed in run.header["seeds"]}
    return {seed: band for seed, band in groups.items() if band}


def distance(band: Arrays, other: Arrays) -> float:
    """The 2-Wasserstein distance between two Gaussian predictions, averaged over x."""
    first, second = (np.sqrt(part["aleatoric"] + part["epistemic"]) for part in (band, other))
    return float(np.hypot(band["mean"] - other["mean"], first - second).mean())


def error_split(band: Arrays) -> dict[str, float]:
    """The three terms of E (y − f(x, θ))² over the noise and the posterior, averaged over x."""
    return {
        "squared_bias": float(np.mean((band["mean"] - true_mean(band["x"])) ** 2)),
        "variance": float(np.mean(band["epistemic"])),
        "noise": float(np.mean(true_noise(band["x"]) ** 2)),
    }


def gather(runs: Sequence[Record]) -> pd.DataFrame:
    hmc_bands = {
        (run.header["scale"], seed): band
        for run in filter(is_plain_hmc, runs)
        for seed, band in under_shared_prior(run).items()
    }

    def scores_of(run: Record) -> Iterator[Score]:
        yield from per_seed.divergences(run)
        shared_bands = under_shared_prior(run)
        for result in run.header["results"]:
            problem, seed, scores = result["problem"], result["seed"], dict(result["scores"])
            if problem == "simulated":
                scores |= error_split(by_seed(run, problem)[seed])
                if seed in shared_bands and (hmc := hmc_bands.get((run.header["scale"], seed))):
                    scores["hmc_distance"] = distance(shared_bands[seed], hmc)
            if scores and (count := len(run.header["settings"]["candidates"][problem])) > 2:
                scores["chosen_inside"] = 100 * (0 < result["chosen"] < count - 1)
            for metric, value in scores.items():
                if not (run.header["method"] in BY_DISTANCE and metric.startswith("epistemic_")):
                    yield Score(seed, metric, value, problem=problem)

    return per_seed.gather(runs, scores_of)
