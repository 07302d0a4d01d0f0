"""Named random streams, which are independent: drawing from one never changes another."""

import hashlib


def stream_seed(seed: int, *names: object) -> int:
    """Derive the seed of the stream called `names` from a run's seed."""
    digest = hashlib.sha256("/".join(map(str, (seed, *names))).encode()).digest()
    return int.from_bytes(digest[:7])


def split_state(seed: int) -> int:
    """The random state of a seed's fresh split, which chapter 3 and the survey share."""
    return stream_seed(seed, "split") % 2**32
