"""Settings of the studies of a user's own table or environment. See docs/your-problem.md."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from lapex.settings.base import Count, Natural, Settings
from lapex.settings.estimator import EstimatorSettings
from lapex.settings.exploration import DynamicsSettings, ExplorationSettings, SimulatorSettings
from lapex.settings.names import Distinct, Method, Seeds, split_explorer

FEWEST_STEPS = 200


class Yardstick(Settings):
    """`compare`'s recipe on Boston's standard splits, as part of the reproduction."""

    methods: Distinct[Method]
    splits: Count


class CompareSettings(Settings):
    methods: Annotated[Distinct[Method], Field(min_length=1)]
    splits: Count
    gap_splits: Natural
    estimator: EstimatorSettings
    yardstick: Yardstick


class ExploreSettings(Settings):
    explorers: Distinct[str]
    seeds: Seeds
    checkpoints: Count
    simulator: SimulatorSettings
    exploration: ExplorationSettings
    evaluator: DynamicsSettings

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
