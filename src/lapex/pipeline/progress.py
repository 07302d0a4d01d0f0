"""Says now and then where a long job is, and how long it has left."""

import logging
import time

from lapex.support.durations import in_words
from lapex.support.loops import Loops

log = logging.getLogger(__name__)

EVERY_SECONDS = 30
TRUSTED_SHARE = 0.1
"""Until this share is done, the plan's estimate is better than the job's own pace."""


class Progress:
    def __init__(self, expected_seconds: float, earlier_seconds: float = 0) -> None:
        self.expected, self.last = expected_seconds, time.monotonic()
        self.started = self.last - earlier_seconds

    def report(self, loops: Loops) -> None:
        now = time.monotonic()
        if now - self.last < EVERY_SECONDS:
            return
        self.last, spent = now, now - self.started
        places = [(key.rpartition("/")[2], loops.positions[key], n) for key, n in loops.open]
        share = places[0][1] / places[0][2]
        is_paced = share >= TRUSTED_SHARE or (share > 0 and spent > self.expected)
        left = spent * (1 - share) / share if is_paced else self.expected - spent
        where = ", ".join(f"{name} {done:,}/{length:,}" for name, done, length in places)
        log.info(
            "%s; %s", where, f"about {in_words(left)} left" if left > 0 else "over its estimate"
        )
