"""Makes one of the thesis's environments for a job."""

from lapex.rl.environments.base import Environment
from lapex.rl.specs import EnvironmentSpec
from lapex.support.randomness import stream_seed
from lapex.support.registry import ENVIRONMENTS


def make_environment(spec: EnvironmentSpec, seed: int) -> Environment:
    """Build the spec's environment, with a seed that is derived from the job's `seed`."""
    return ENVIRONMENTS[spec.problem].load()(spec.simulator, stream_seed(seed, "environment"))
