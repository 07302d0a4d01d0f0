import pandas as pd

from lapex.pipeline.inputs import no_runs
from lapex.records import Record
from lapex.report.layout import Column, Panel
from lapex.report.scores import as_frame
from lapex.rl.settings import SimulatorSettings
from lapex.studies.exploration.settings import Config
from lapex.support.registry import ENVIRONMENTS

TITLE = "The environments"
CAPTION = (
    "Sizes as the simulators report them. The states of HalfCheetah and AntMaze are those of the "
    "MAX code that the thesis ran, which are larger than its text says. MountainCar's task is the "
    "flag, HalfCheetah's are running and flipping, and AntMaze is scored by coverage."
)
READS = no_runs
SCORES = None


def settings(config: Config) -> dict[str, int]:
    """The length of a run in each environment."""
    return {name: env.exploration.steps for name, env in config.environments.items()}


def gather(runs: list[Record], steps: dict[str, dict[str, int]]) -> pd.DataFrame:
    rows = []
    for name, entry in ENVIRONMENTS.items():
        environment = entry.load()(SimulatorSettings(episode_steps=1, observation_noise=0), seed=0)
        for scale, by_environment in steps.items():
            sizes = {
                "state_size": len(environment.state),
                "action_size": environment.simulator.action_space.shape[0],
                "exploration_steps": by_environment[name],
            }
            rows += [(scale, name, "", "", 0, key, None, value) for key, value in sizes.items()]
    return as_frame(rows)


def summarise(sizes: pd.DataFrame) -> pd.DataFrame:
    return sizes


def panels(results: pd.DataFrame) -> list[Panel]:
    headings = {"state_size": "States", "action_size": "Actions", "exploration_steps": "Steps"}
    return [Panel("Sizes", None, [Column(h, metric, digits=0) for metric, h in headings.items()])]
