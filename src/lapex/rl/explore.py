"""Algorithm 1: explore an environment. A separate job evaluates the saved buffer."""

import numpy as np

from lapex.rl.buffer import Buffer
from lapex.rl.environments.base import Environment
from lapex.rl.environments.factory import make_environment
from lapex.rl.explorers.base import Explorer, Snapshot
from lapex.rl.specs import ExplorationSpec
from lapex.support.loops import Loops
from lapex.support.runtime import Runtime


class Exploration:
    saved: tuple[str, ...] = ("environment", "explorer", "buffer", "poses", "ends", "snapshots")

    def __init__(
        self, spec: ExplorationSpec, runtime: Runtime, environment: Environment | None = None
    ) -> None:
        self.schedule = spec.schedule
        self.environment = environment or make_environment(spec, runtime.seed)
        self.explorer: Explorer = spec.explorer.load()(self.environment, spec, runtime)
        steps = self.schedule.steps
        sizes = self.environment.state_size, self.environment.action_size
        self.buffer = Buffer(steps, *sizes, self.environment.state_type)
        self.poses = np.zeros((steps, len(self.environment.pose)))
        """The true pose after each step."""
        self.ends = np.zeros(steps, np.int8)
        """1 where an episode ran out of steps, and 2 where the environment ended it."""
        self.snapshots: dict[str, Snapshot] = {}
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
            self.buffer.add(state, environment.as_taken(action), next_state, environment.terminated)
            self._note(step, over)
            if over:
                environment.reset()

    def _note(self, step: int, over: bool) -> None:
        self.poses[step] = self.environment.pose
        self.ends[step] = over + self.environment.terminated
        if step >= self.schedule.warmup_steps and (step + 1) % self.schedule.snapshot_every == 0:
            self.snapshots[str(step + 1)] = self.explorer.snapshot()
