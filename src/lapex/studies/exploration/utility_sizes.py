"""Measures each of the thesis's utilities on one real buffer."""

import pandas as pd

from lapex.pipeline.job import log
from lapex.records import Record
from lapex.rl.buffer import Buffer
from lapex.rl.dynamics import Dynamics
from lapex.rl.environments.factory import make_environment
from lapex.rl.settings import ExplorationSettings
from lapex.rl.specs import ExplorationSpec
from lapex.rl.utility_sizes import utility_sizes
from lapex.support.loops import Loops
from lapex.support.registry import METHODS, UTILITIES
from lapex.support.runtime import Runtime

MODELS = ("ensemble", "dropout", "laplace_last_mc", "laplace_subnet_mc", "laplace_subnet")
COLUMNS = {
    "median": "Median",
    "first_step_spread": "Spread over actions ÷ α",
    "rollout_spread": "Spread over rollouts ÷ α",
}


def measure_utilities(saved: Record, settings: ExplorationSettings, transitions: int) -> str:
    """Returns a page of Markdown. The models train on the first `transitions` of the buffer."""
    buffer = Buffer.from_arrays(saved.arrays, transitions)
    environment = make_environment(ExplorationSpec.from_stored(saved.header["settings"]), 0)
    alpha = settings.policy.entropy_weight
    rows = []
    for method in MODELS:
        log.info("Training %s on %d transitions.", method, buffer.size)
        model = Dynamics(method, environment, settings.model, Runtime(0))
        model.fit(buffer, Loops())
        for utility in ("renyi", "entropy") if METHODS[method].members else ("entropy",):
            sizes = utility_sizes(model, utility, environment, buffer, settings)
            names = {"Model": METHODS[method].label, "Utility": UTILITIES[utility].label}
            shown = {k: v if k == "median" else v / alpha for k, v in sizes.items()}
            rows.append(names | {COLUMNS[key]: value for key, value in shown.items()})
    caption = (
        f"Each model has hidden layers of {settings.model.hidden}, and is trained on "
        f"{buffer.size:,} transitions of correlated noise on HalfCheetah. α is {alpha}. A spread "
        "is the standard deviation of the utility among imagined actors that start in one state "
        "and act at random. It is taken at their first step, and of their mean over "
        f"{settings.policy.horizon} steps."
    )
    table = pd.DataFrame(rows).to_markdown(index=False, floatfmt=".3g")
    return f"# The utilities' sizes\n\n{caption}\n\n{table}\n"
