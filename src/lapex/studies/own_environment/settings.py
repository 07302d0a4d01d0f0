"""The config's `explore` section. See docs/explore.md."""

from typing import Self

from pydantic import model_validator

from lapex.rl.settings import (
    DynamicsSettings,
    ExplorationSettings,
    SearchSettings,
    SimulatorSettings,
)
from lapex.support.setting_types import Distinct, Seeds, split_explorer
from lapex.support.settings import Count, Settings

FEWEST_STEPS = 200


class ControlSettings(SearchSettings):
    """Settings of planning in a run's model for the environment's own reward."""

    episodes: Count


class ExploreSettings(Settings):
    explorers: Distinct[str]
    seeds: Seeds
    checkpoints: Count
    simulator: SimulatorSettings
    exploration: ExplorationSettings
    evaluator: DynamicsSettings
    control: ControlSettings

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.explorers:
            raise ValueError("explore needs an explorer to compare with random actions.")
        if self.exploration.steps < FEWEST_STEPS:
            raise ValueError(f"explore needs at least {FEWEST_STEPS} steps, to hold some out.")
        for explorer in self.explorers:
            if explorer != "correlated":
                self.exploration.check_explorer(*split_explorer(explorer))
        return self
