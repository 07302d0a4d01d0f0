"""Makes one of the thesis's environments for a job."""

from typing import Any

from lapex.environments.base import Environment
from lapex.randomness import stream_seed
from lapex.registry import ENVIRONMENTS
from lapex.settings.exploration import SimulatorSettings


def make_environment(settings: dict[str, Any], seed: int) -> Environment:
    """`settings` names the `problem` and has the `simulator`'s settings. `seed` is the job's."""
    simulator = SimulatorSettings.parse(settings["simulator"])
    return ENVIRONMENTS[settings["problem"]].load()(simulator, stream_seed(seed, "environment"))
