"""Named random streams: what one draws never changes another."""

import hashlib


def stream_seed(seed: int, *names: object) -> int:
    """The seed of the stream that `names` pick out within a run."""
    digest = hashlib.sha256("/".join(map(str, (seed, *names))).encode()).digest()
    return int.from_bytes(digest[:7])
