"""Runs one explorer and seed of `explore`."""

import numpy as np

from lapex.pipeline.resumable import Attempt
from lapex.records import Arrays, Record
from lapex.rl.environments.any_gymnasium import AnyGymnasium
from lapex.rl.explore import Exploration
from lapex.rl.specs import ExplorationSpec
from lapex.support.randomness import stream_seed
from lapex.support.runtime import Runtime

STEPS_AHEAD = 20
"""An episode's end is compared with going on for this many steps at the mean reward."""


class OwnExploration(Exploration):
    """An exploration that also records the environment's rewards."""

    saved = (*Exploration.saved, "rewards")
    environment: AnyGymnasium

    def __init__(self, spec: ExplorationSpec, runtime: Runtime) -> None:
        seed = stream_seed(runtime.seed, "environment")
        super().__init__(spec, runtime, AnyGymnasium.from_spec(spec, seed))
        self.rewards = np.zeros(self.schedule.steps)

    def _note(self, step: int, over: bool) -> None:
        super()._note(step, over)
        self.rewards[step] = self.environment.reward
        if self.environment.terminated and self._is_goal(step):
            self.buffer.terminated[step] = False  # so the explorer doesn't learn to avoid it

    def _is_goal(self, step: int) -> bool:
        """Whether the termination at this step is at least as good as going on."""
        reward, ordinary = self.rewards[step], self.rewards[:step][self.ends[:step] != 2]
        usual = ordinary.mean() if len(ordinary) else 0.0
        if reward == usual == 0:  # the rewards can't tell, but random actions seldom find a goal
            return step >= self.schedule.warmup_steps and not self.buffer.terminated[:step].any()
        return bool(reward >= max(usual, STEPS_AHEAD * usual))

    def transitions(self) -> Arrays:
        steps = self.buffer.size
        ends, rewards = self.ends[:steps], self.rewards[:steps]
        flags = {"ends": ends, "terminated": ends == 2, "truncated": ends == 1}
        return {**self.buffer.arrays(), "rewards": rewards, **flags}


def explore(attempt: Attempt[ExplorationSpec]) -> list[Record]:
    work = OwnExploration(attempt.job.spec, attempt.runtime)
    reason, steps = attempt.run(work), work.buffer.size
    header = attempt.header("", diverged=attempt.divergences(reason, steps))
    return [Record("buffer", header, work.transitions())]
