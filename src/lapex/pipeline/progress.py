"""Says now and then where a long job is, and how long it has left."""

import logging
import time

from lapex.support.durations import in_words
from lapex.support.loops import Loops

log = logging.getLogger(__name__)

EVERY_SECONDS = 30
TRUSTED_SHARE = 0.1
"""Until the pace is measured over this share of the job, the plan's estimate is better."""


class Progress:
    """The pace leaves out the first seconds, in which an explorer only takes its random steps."""

    def __init__(self, expected_seconds: float, earlier_seconds: float = 0) -> None:
        self.expected = expected_seconds
        self.opened = self.last = time.monotonic()
        self.started = self.opened - earlier_seconds
        self.pace_start_time, self.pace_start_share = self.started, 0.0

    def _seconds_left(self, now: float, share: float) -> float:
        by_the_plan = self.expected - (now - self.started)
        measured_share = share - self.pace_start_share
        if measured_share >= TRUSTED_SHARE or (measured_share > 0 and by_the_plan < 0):
            return (now - self.pace_start_time) * (1 - share) / measured_share
        return by_the_plan

    def report(self, loops: Loops) -> None:
        now = time.monotonic()
        outermost, length = loops.open[0]
        share = loops.positions[outermost] / length
        if now - self.opened < EVERY_SECONDS:
            self.pace_start_time, self.pace_start_share = now, share
        if now - self.last < EVERY_SECONDS:
            return
        self.last = now
        where = ", ".join(
            f"{key.rpartition('/')[2]} {loops.positions[key]:,}/{length:,}"
            for key, length in loops.open
        )
        left = self._seconds_left(now, share)
        log.info(
            "%s; %s", where, f"about {in_words(left)} left" if left > 0 else "over its estimate"
        )
