"""A baseline of Figure 4.8: it learns from real transitions only, so it can't anticipate novelty.

It gets as many updates as an active explorer.
"""

from lapex.exploration.buffer import Buffer
from lapex.exploration.explorers.active import Active
from lapex.loops import Loops


class Reactive(Active):
    def rebuild(self, buffer: Buffer, loops: Loops) -> None:
        planner = self.planner
        planner.model.fit(buffer, loops)
        real = buffer.tensors(planner.runtime.device)
        planner.start_from_real_transitions(real, self.utility, loops)
        planner.agent.train(planner.settings.updates, loops)
