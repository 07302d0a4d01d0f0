"""What a benchmark is given."""

from typing import NamedTuple

from lapex.rl.specs import PolicySpec
from lapex.studies.benchmark.settings import BenchmarkSettings
from lapex.support.specs import RunSpec


class BenchmarkSpec(BenchmarkSettings, RunSpec):
    """`method` is the name of the benchmark's module."""


class Explorations(NamedTuple):
    """MAX on HalfCheetah, at the benchmark's `policy_scale` and at the laptop scale."""

    large: PolicySpec
    small: PolicySpec
