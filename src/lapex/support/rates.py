"""How fast a device is. An estimate of a job's time is made from these rates and its spec."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rates:
    """A step of a hot loop costs a fixed overhead, plus its operations at a steady rate."""

    flops: float
    """Per second."""
    training_overhead: float
    imagining_overhead: float
    sac_overhead: float
    """Seconds per step."""
    source: str
    """Where the rates come from, in words."""
