"""Runs one method on each problem and seed. A checkpoint can be saved after each such round."""

from typing import TypedDict

import numpy as np

from lapex import records
from lapex.pipeline.divergence import Divergence
from lapex.studies.survey.leaderboard import map_uncertainty, tune_and_test
from lapex.studies.survey.settings import rounds
from lapex.studies.survey.specs import EntrySpec
from lapex.support.errors import Diverged
from lapex.support.loops import Loops


class Round(TypedDict):
    """A finished round, as a header lists it."""

    problem: str
    seed: int
    scores: dict[str, float]
    chosen: int


class LeaderboardEntry:
    saved = ("finished", "diverged", "arrays")

    def __init__(self, spec: EntrySpec, seeds: list[int], splits: records.Record) -> None:
        self.spec, self.splits = spec, splits
        self.rounds = rounds(spec.candidates, seeds)
        # A checkpoint stores these as JSON. Each is keyed by `<problem>.<seed>`.
        self.finished: dict[str, Round] = {}
        self.diverged: dict[str, Divergence] = {}
        self.arrays: dict[str, dict[str, list[float]]] = {}

    def run(self, loops: Loops) -> None:
        for index in loops.range("rounds", len(self.rounds)):
            problem, seed = self.rounds[index]
            name = f"{problem}.{seed}"
            run_round = map_uncertainty if problem == "moons" else tune_and_test
            try:
                result = run_round(self.spec, problem, self.splits.group(name), seed)
            except Diverged as error:
                reason = str(error)
                self.diverged[name] = Divergence(
                    problem=problem, seed=seed, step=None, reason=reason
                )
                continue
            scores = {metric: float(value) for metric, value in result.scores.items()}
            self.finished[name] = Round(
                problem=problem, seed=seed, scores=scores, chosen=result.chosen
            )
            self.arrays[name] = {key: values.tolist() for key, values in result.arrays.items()}

    def results(self) -> tuple[list[Round], list[Divergence], records.Arrays]:
        """Returns the finished rounds, the diverged rounds, and the arrays of the finished ones."""
        arrays: records.Arrays = {}
        for name, lists in self.arrays.items():
            stored = {key: np.array(values, np.float32) for key, values in lists.items()}
            arrays |= records.grouped(name, stored)
        return list(self.finished.values()), list(self.diverged.values()), arrays
