import pandas as pd

from lapex.registry import ENVIRONMENTS
from lapex.reporting.layout import Column, Panel
from lapex.settings.exploration import SimulatorSettings

TITLE = "The environments"
CAPTION = (
    "Sizes as the simulators report them. The states of HalfCheetah and AntMaze are those of the "
    "MAX code that the thesis ran, which are larger than its text says. MountainCar's task is the "
    "flag, HalfCheetah's are running and flipping, and AntMaze is scored by coverage."
)


def summarise(steps: dict[str, dict[str, int]]) -> pd.DataFrame:
    """`steps` gives the length of a run, by scale and environment."""
    rows = []
    for name, entry in ENVIRONMENTS.items():
        environment = entry.load()(SimulatorSettings(episode_steps=1, observation_noise=0), seed=0)
        for scale, by_environment in steps.items():
            sizes = {
                "state_size": len(environment.state),
                "action_size": environment.simulator.action_space.shape[0],
                "exploration_steps": by_environment[name],
            }
            rows += [(scale, name, "", "", metric, value) for metric, value in sizes.items()]
    return pd.DataFrame(rows, columns=["scale", "problem", "method", "utility", "metric", "value"])


def panels(results: pd.DataFrame) -> list[Panel]:
    headings = {"state_size": "States", "action_size": "Actions", "exploration_steps": "Steps"}
    return [Panel("Sizes", None, [Column(h, metric, digits=0) for metric, h in headings.items()])]
