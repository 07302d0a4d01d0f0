"""Algorithm 1: explore an environment. A separate job evaluates the saved buffer."""

from typing import Any

import numpy as np

from lapex.environments.base import Environment
from lapex.environments.factory import make_environment
from lapex.exploration.buffer import Buffer
from lapex.exploration.explorers.base import Explorer
from lapex.loops import Loops
from lapex.registry import explorer_entry
from lapex.runtime import Runtime
from lapex.settings.exploration import Schedule


class Exploration:
    saved: tuple[str, ...] = ("environment", "explorer", "buffer", "poses", "ends", "snapshots")

    def __init__(
        self, settings: dict[str, Any], runtime: Runtime, environment: Environment | None = None
    ) -> None:
        self.schedule = Schedule.parse(settings["schedule"])
        self.environment = environment or make_environment(settings, runtime.seed)
        explorer = explorer_entry(settings["method"], settings["utility"]).load()
        self.explorer: Explorer = explorer(self.environment, settings, runtime)
        steps = self.schedule.steps
        sizes = self.environment.state_size, self.environment.action_size
        self.buffer = Buffer(steps, *sizes, self.environment.state_type)
        self.poses = np.zeros((steps, len(self.environment.pose)))
        """The true pose after each step."""
        self.ends = np.zeros(steps, np.int8)
        """1 where an episode ran out of steps, and 2 where the environment ended it."""
        self.snapshots: dict[str, dict[str, Any]] = {}
        """The explorer's snapshots, by step."""

    def run(self, loops: Loops) -> None:
        schedule, environment, explorer = self.schedule, self.environment, self.explorer
        for step in loops.range("exploring", schedule.steps):
            state = environment.state
            if step < schedule.warmup_steps:
                action = explorer.random_action()
            else:
                is_due = step == schedule.warmup_steps or step % schedule.rebuild_every == 0
                on_reset = schedule.rebuild_on_reset and environment.rebuilds_on_reset
                if is_due or (environment.elapsed == 0 and on_reset):
                    explorer.rebuild(self.buffer, loops)
                action = explorer.act(state)
            next_state, over = environment.step(action)
            self.buffer.add(state, action, next_state, environment.terminated)
            self._note(step, over)
            if over:
                environment.reset()

    def _note(self, step: int, over: bool) -> None:
        self.poses[step] = self.environment.pose
        self.ends[step] = over + self.environment.terminated
        if step >= self.schedule.warmup_steps and (step + 1) % self.schedule.snapshot_every == 0:
            self.snapshots[str(step + 1)] = self.explorer.snapshot()
