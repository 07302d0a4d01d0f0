"""Makes one of the thesis's environments for a job."""

from typing import Any

from lapex.environments.base import Environment
from lapex.randomness import stream_seed
from lapex.registry import ENVIRONMENTS
from lapex.settings.exploration import SimulatorSettings


def make_environment(settings: dict[str, Any], seed: int) -> Environment:
    """Build the environment `settings["problem"]`, with a seed derived from the job's `seed`."""
    simulator = SimulatorSettings.parse(settings["simulator"])
    return ENVIRONMENTS[settings["problem"]].load()(simulator, stream_seed(seed, "environment"))
