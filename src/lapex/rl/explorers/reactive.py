"""A baseline of Figure 4.8 that learns only from real transitions, so can't anticipate novelty.

The policy gets as many updates as an active explorer's.
"""

from lapex.rl.buffer import Buffer
from lapex.rl.explorers.active import Active
from lapex.support.loops import Loops


class Reactive(Active):
    def rebuild(self, buffer: Buffer, loops: Loops) -> None:
        planner = self.planner
        planner.model.fit(buffer, loops)
        real = planner.real_transitions(buffer)
        planner.start_from_real_transitions(real, self.utility, loops)
        planner.agent.train(planner.settings.updates, loops)
