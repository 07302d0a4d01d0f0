"""Runs one method on each problem and seed. A checkpoint can be saved after each such round."""

from typing import Any

import numpy as np

from lapex import records
from lapex.errors import Diverged
from lapex.loops import Loops
from lapex.studies.survey.leaderboard import Result, map_uncertainty, tune_and_test
from lapex.studies.survey.settings import SHARED_PRIOR, rounds


class LeaderboardEntry:
    saved = ("outcomes",)

    def __init__(self, settings: dict[str, Any], seeds: list[int], splits: records.Record) -> None:
        self.method, self.candidates = settings["method"], settings["candidates"]
        self.held_back, self.shared_prior = settings.get("held_back", 0), settings.get(SHARED_PRIOR)
        self.splits, self.is_calibrated = splits, settings.get("calibrated", False)
        self.rounds = rounds(self.candidates, seeds)
        self.outcomes: dict[str, dict[str, Any]] = {}
        """The outcome of each round by name, in types that JSON can store."""

    def run(self, loops: Loops) -> None:
        for index in loops.range("rounds", len(self.rounds)):
            problem, seed = self.rounds[index]
            name = f"{problem}.{seed}"
            try:
                result = self._run_round(problem, self.splits.group(name), seed)
            except Diverged as error:
                self.outcomes[name] = {"step": None, "reason": str(error)}
                continue
            self.outcomes[name] = {
                "scores": {metric: float(value) for metric, value in result.scores.items()},
                "chosen": result.chosen,
                "arrays": {key: values.tolist() for key, values in result.arrays.items()},
            }

    def _run_round(self, problem: str, data: records.Arrays, seed: int) -> Result:
        arguments = self.method, data, seed, self.candidates[problem]
        if problem == "moons":
            return map_uncertainty(*arguments)
        return tune_and_test(*arguments, self.held_back, self.shared_prior, self.is_calibrated)

    def results(self) -> tuple[list[dict[str, Any]], list[dict[str, Any]], records.Arrays]:
        """Returns the finished rounds, the diverged rounds, and the arrays of the finished ones."""
        finished: list[dict[str, Any]] = []
        diverged: list[dict[str, Any]] = []
        arrays: records.Arrays = {}
        for problem, seed in self.rounds:
            name = f"{problem}.{seed}"
            outcome: dict[str, Any] = {"problem": problem, "seed": seed} | self.outcomes[name]
            stored = {key: np.array(v, np.float32) for key, v in outcome.pop("arrays", {}).items()}
            arrays |= records.grouped(name, stored)
            (diverged if "reason" in outcome else finished).append(outcome)
        return finished, diverged, arrays
