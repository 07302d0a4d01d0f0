"""Named random streams: what one draws never changes another."""

import hashlib


def stream_seed(seed: int, *names: object) -> int:
    """The seed of the stream that `names` pick out within a run."""
    digest = hashlib.sha256("/".join(map(str, (seed, *names))).encode()).digest()
    return int.from_bytes(digest[:7])


def split_state(seed: int) -> int:
    """The random state of a seed's fresh split, which chapter 3 and the survey share."""
    return stream_seed(seed, "split") % 2**32
