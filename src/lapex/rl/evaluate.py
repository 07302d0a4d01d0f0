"""Algorithm 2: score a buffer by the task policies that can be learned from it."""

from functools import partial
from typing import Any

import numpy as np

from lapex.rl.buffer import Buffer
from lapex.rl.dynamics import Dynamics
from lapex.rl.environments.factory import make_environment
from lapex.rl.episodes import Episode, play
from lapex.rl.policy import PolicyBuilder
from lapex.rl.specs import EvaluationSpec
from lapex.support.loops import Loops
from lapex.support.runtime import Runtime

Results = tuple[dict[str, float], dict[str, np.ndarray]]
"""Scores by name, and arrays for the figures."""


class Evaluation:
    saved: tuple[str, ...] = ("environment", "planner", "notes")

    def __init__(self, spec: EvaluationSpec, buffer: Buffer, runtime: Runtime) -> None:
        self.settings = spec.evaluation
        self.buffer = buffer
        self.environment = make_environment(spec, runtime.seed)
        self.tasks = spec.tasks
        model = Dynamics(spec.evaluator, self.environment, self.settings.model, runtime)
        at_once = self.settings.policies if self.settings.side_by_side else 1
        self.planner = PolicyBuilder(
            model, self.environment, buffer.size, self.settings.policy, at_once
        )
        self.notes: dict[str, list[Any]] = {}
        """The values that `note` records from the episodes, one policy's after another's."""

    def run(self, loops: Loops) -> None:
        self.solve_tasks(loops, is_fitted=False)

    def solve_tasks(self, loops: Loops, is_fitted: bool) -> None:
        """Algorithm 2: learn policies for each task in the model, then run real episodes."""
        settings, environment, planner = self.settings, self.environment, self.planner
        at_once = planner.agent.policies
        rounds = settings.policies // at_once
        for index in loops.range("policies", len(self.tasks) * rounds):
            name = self.tasks[index // rounds]
            task = environment.tasks[name]
            refit = not is_fitted and (index == 0 or not settings.share_model)
            planner.build_policy(self.buffer, environment.state, task, loops, refit)
            for episode in loops.range("episodes", at_once * settings.episodes):
                policy = partial(planner.agent.act, policy=episode // settings.episodes)
                self.note(name, play(environment, policy, task))

    def note(self, task: str, episode: Episode) -> None:
        """Record the episode's scores, and its poses if it is the task's first episode."""
        self.notes.setdefault(f"poses_{task}", episode.poses.tolist())
        for metric, value in self.environment.tasks[task].scores(episode.rewards).items():
            self.notes.setdefault(metric, []).append(float(value))

    def results(self) -> Results:
        scores = {
            metric: float(np.mean(values))
            for metric, values in self.notes.items()
            if not metric.startswith("poses_")
        }
        return scores, {name: np.array(values, np.float32) for name, values in self.notes.items()}
