from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from lapex.pipeline.inputs import runs_of
from lapex.records import Record
from lapex.report import scores as per_seed
from lapex.report import statistics
from lapex.report.layout import Column, Panel
from lapex.report.scores import Score
from lapex.studies.exploration import scores

TITLE = "The evaluator's noise"
CAPTION = (
    "The evaluator is run several times on one buffer of a tuning seed. Each time it fits a new "
    "model, learns its policies in that model, and plays their real episodes. A nested analysis of "
    "variance gives the standard deviation of the return that each of those three adds, where an "
    "estimate below zero counts as zero. The score's standard deviation is that of one "
    "evaluation's mean, over the repeats. Runs is the number of buffers."
)
READS = runs_of(["half_cheetah"], "retest")
SCORES = "evaluator_noise"
TASKS = ("running", "flipping")

summarise = statistics.summarise


def variance_components(returns: np.ndarray) -> dict[str, float]:
    """The variance that each level adds to balanced returns (models, policies, episodes)."""
    _, policies, episodes = returns.shape
    by_policy = returns.mean(2)
    among_episodes = returns.var(2, ddof=1).mean()
    among_policies = by_policy.var(1, ddof=1).mean()
    among_models = by_policy.mean(1).var(ddof=1)
    return {
        "model": max(0.0, among_models - among_policies / policies),
        "policy": max(0.0, among_policies - among_episodes / episodes),
        "episode": among_episodes,
        "score": among_models,
    }


def _scores(repeats: Sequence[Record]) -> Iterator[Score]:
    seed = repeats[0].header["seeds"][0]
    for run in repeats:
        yield from per_seed.divergences(run)
    finished = [run for run in repeats if not run.header["diverged"]]
    for task in repeats[0].header["settings"]["tasks"] if finished else ():
        returns = np.stack([scores.returns_by_policy(run, task) for run in finished])
        yield Score(seed, task, returns.mean())
        yield Score(seed, f"failed_policies_{task}", scores.failed_percent(returns.mean(2)))
        if min(returns.shape) > 1:
            for level, variance in variance_components(returns).items():
                yield Score(seed, f"deviation_{level}_{task}", variance**0.5)


def gather(runs: Sequence[Record]) -> pd.DataFrame:
    def buffer_of(run: Record) -> tuple[str, ...]:
        return run.header["scale"], run.header["origin"]

    repeats = defaultdict(list)
    for run in runs:
        repeats[buffer_of(run)].append(run)
    return per_seed.gather(runs, lambda run: _scores(repeats[buffer_of(run)]), scores.spec_of)


def panels(results: pd.DataFrame) -> list[Panel]:
    def panel(task: str) -> Panel:
        levels = "model", "policy", "episode", "score"
        columns = [
            Column("Mean return", task, digits=0),
            *(Column(f"SD, {level}", f"deviation_{level}_{task}", digits=0) for level in levels),
            Column("Policies that fail, %", f"failed_policies_{task}", digits=0),
        ]
        return Panel(task.title(), "half_cheetah", columns)

    return [panel(task) for task in TASKS]
