"""Settings of active learning. workflow/config/thesis.yaml gives each one's meaning and value."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from lapex.estimators.settings import EstimatorSettings
from lapex.support.errors import LapexError
from lapex.support.registry import METHODS
from lapex.support.setting_types import Distinct, Method, Seeds
from lapex.support.settings import Count, Settings

ACTIVE_LEARNING = "active_learning"
"""The name that the study's runs have in place of a problem's."""
STRATEGIES = ("random_picks", "top_variances", "select")
TABLE_ROWS = {"boston": 506, "diabetes": 442}
"""The problems whose rows are fixed, so that the seeds' splits overlap."""
TEST_SHARE = 0.25
"""The share of such a table that is tested on. The rest is its pool."""

Problem = Literal["friedman_1", "friedman_3", "boston", "diabetes", "hopper", "half_cheetah"]


class Schedule(Settings):
    starting_rows: Annotated[int, Field(ge=2)]
    batch_rows: Count
    rounds: Count

    @property
    def labelled(self) -> list[int]:
        """The number of labelled rows at each fit."""
        return [self.starting_rows + done * self.batch_rows for done in range(self.rounds + 1)]


class ActiveLearningSettings(Settings):
    seeds: Seeds
    problems: Annotated[Distinct[Problem], Field(min_length=1)]
    methods: Distinct[Method]
    simulated_rows: Count
    schedule: Schedule
    estimator: EstimatorSettings

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.estimator.classifies or self.estimator.test_noise:
            raise LapexError("Active learning needs `task: regression`, without `test_noise`.")
        for method in self.methods:
            if not METHODS[method].is_joint:
                raise LapexError(f"Active learning needs `select`, and {method} has none.")
            self.estimator.check_method(method)
            self.estimator.check_options(method)
        for problem in self.problems:
            if (needed := self.schedule.labelled[-1]) > (rows := self.pool_rows(problem)):
                raise LapexError(
                    f"active_learning.schedule labels {needed} rows, and the pool of {problem} "
                    f"has only {rows}."
                )
        return self

    def pool_rows(self, problem: str) -> int:
        if problem in TABLE_ROWS:
            return int((1 - TEST_SHARE) * TABLE_ROWS[problem])
        return self.simulated_rows
