"""The stages of `explore`."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from typing import Self

from lapex.pipeline.call import Call
from lapex.pipeline.provenance import digest
from lapex.pipeline.runs import RunFile, name_seeds
from lapex.pipeline.stage import Stage
from lapex.rl.cost import Seconds
from lapex.rl.settings import EVALUATOR, TERMINATION_METHOD
from lapex.rl.specs import EnvironmentSpec, ExplorationSpec, exploration_spec
from lapex.studies.own_environment.environment import EnvironmentStudy
from lapex.studies.own_environment.specs import AfterExploringSpec, PlanningSpec, ScoringSpec
from lapex.support.rates import Rates
from lapex.support.registry import METHODS, UTILITIES, Entry, explorer_entry


class ExplorerStage(Stage):
    """A job for one explorer and one seed."""

    @classmethod
    def from_wildcards(cls, call: Call, wildcards: Mapping[str, str]) -> Self:
        problem, seeds = call.user_study.env, f"seed_{wildcards['seed']}"
        return cls(call, RunFile(call.scale, problem, wildcards["explorer"], seeds, cls.kind))

    @property
    def study(self) -> EnvironmentStudy:
        return self.call.user_study

    def place(self) -> EnvironmentSpec:
        return EnvironmentSpec(
            problem=self.study.env,
            method=self.file.method,
            simulator=self.study.settings.simulator,
            env_kwargs=self.study.keywords,
        )

    def exploration(self) -> ExplorationSpec:
        return exploration_spec(self.place(), self.file.option, self.study.settings.exploration)

    def after_exploring(self) -> AfterExploringSpec:
        return AfterExploringSpec(
            **dict(self.place()),
            utility=self.file.option,
            exploration=self.exploration(),
            evaluator=self.study.settings.evaluator.for_method(EVALUATOR),
        )

    def seconds(self, rates: Rates) -> Seconds:
        return Seconds(*self.study.facts.sizes, rates)

    def checkpoint(self) -> str:
        return self.study.path(f"checkpoints/{self.file.explorer}/{self.file.seeds}")


class ExploreOwnEnvironment(ExplorerStage):
    kind, script = "exploration", "own_environment/explore_own_environment.py"

    def spec(self) -> ExplorationSpec:
        return self.exploration()

    def entries(self) -> list[Entry | None]:
        method, utility = self.file.method, self.file.option
        explorer = [METHODS.get(method), UTILITIES.get(utility), explorer_entry(method, utility)]
        return [*explorer, METHODS[TERMINATION_METHOD]]

    def modules(self) -> list[str]:
        return self.study.facts.sources

    def estimated_seconds(self, rates: Rates) -> float:
        return self.seconds(rates).of_exploration(self.spec())


class PlanInOwnModel(ExplorerStage):
    kind, script = "planning", "own_environment/plan_in_own_model.py"

    def spec(self) -> PlanningSpec:
        return PlanningSpec(**dict(self.after_exploring()), control=self.study.settings.control)

    def entries(self) -> list[Entry]:
        return [METHODS[EVALUATOR], METHODS[TERMINATION_METHOD]]

    def modules(self) -> list[str]:
        return self.study.facts.sources

    def sources(self) -> list[Stage]:
        return [ExploreOwnEnvironment(self.call, self.file)]

    def estimated_seconds(self, rates: Rates) -> float:
        """It assumes that every episode runs to its limit."""
        spec, seconds = self.spec(), self.seconds(rates)
        steps = spec.control.episodes * self.study.facts.longest_episode
        fit = seconds.of_fit(spec.evaluator, EVALUATOR, spec.exploration.schedule.steps)
        return fit + steps * seconds.of_search(spec.evaluator, EVALUATOR, spec.control)


class ScoreOwnExploration(ExplorerStage):
    kind, script = "scoring", "own_environment/score_own_exploration.py"

    def spec(self) -> ScoringSpec:
        steps, count = self.study.settings.exploration.steps, self.study.settings.checkpoints
        checkpoints = {max(2, steps * (index + 1) // count) for index in range(count)}
        return ScoringSpec(
            **dict(self.after_exploring()),
            checkpoints=tuple(sorted(checkpoints)),
            runs_digest=digest([(job.seeds(), job.settings()) for job in self.sources()]),
        )

    def entries(self) -> list[Entry]:
        return [METHODS[EVALUATOR]]

    def sources(self) -> list[Stage]:
        """All the explorations, because each run is scored on data from every run."""
        files = (
            replace(self.file, explorer=explorer, seeds=name_seeds([seed]))
            for explorer, seed in product(self.study.explorers, self.study.seeds)
        )
        return [ExploreOwnEnvironment(self.call, file) for file in files]

    def estimated_seconds(self, rates: Rates) -> float:
        spec, seconds = self.spec(), self.seconds(rates)
        return sum(seconds.of_fit(spec.evaluator, EVALUATOR, rows) for rows in spec.checkpoints)
