"""The stages of `explore`."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from typing import Any, Self

from lapex.pipeline import costs
from lapex.pipeline.call import Call
from lapex.pipeline.provenance import digest
from lapex.pipeline.runs import RunFile, name_seeds
from lapex.pipeline.stage import Stage
from lapex.registry import METHODS, UTILITIES, Entry, explorer_entry
from lapex.settings.exploration import EVALUATOR, TERMINATION_METHOD
from lapex.studies.own_environment.environment import EnvironmentStudy


class ExplorerStage(Stage):
    """A job for one explorer and one seed."""

    @classmethod
    def from_wildcards(cls, call: Call, wildcards: Mapping[str, str]) -> Self:
        problem, seeds = call.user_study.env, f"seed_{wildcards['seed']}"
        return cls(call, RunFile(call.scale, problem, wildcards["explorer"], seeds, cls.kind))

    @property
    def study(self) -> EnvironmentStudy:
        return self.call.user_study

    def settings(self) -> dict[str, Any]:
        method, utility, settings = self.file.method, self.file.utility, self.study.settings
        names = {"problem": self.study.env, "method": method, "utility": utility}
        simulator = {"simulator": settings.simulator.model_dump()}
        if self.study.keywords:
            simulator["env_kwargs"] = self.study.keywords
        return names | simulator | settings.exploration.used_by(method, utility)

    def checkpoint(self) -> str:
        return self.study.path(f"checkpoints/{self.file.explorer}/{self.file.seeds}")


class ExploreOwnEnvironment(ExplorerStage):
    kind, script = "exploration", "own_environment/explore_own_environment.py"

    def entries(self) -> list[Entry | None]:
        method, utility = self.file.method, self.file.utility
        explorer = [METHODS.get(method), UTILITIES.get(utility), explorer_entry(method, utility)]
        return [*explorer, METHODS[TERMINATION_METHOD]]

    def modules(self) -> list[str]:
        return self.study.facts.sources

    def seconds(self, rates: costs.Rates) -> float:
        return costs.exploration_seconds(self.settings(), self.study.facts.sizes, rates)


class PlanInOwnModel(ExplorerStage):
    kind, script = "planning", "own_environment/plan_in_own_model.py"

    def settings(self) -> dict[str, Any]:
        settings = self.study.settings
        evaluator, control = settings.evaluator.used_by(EVALUATOR), settings.control.model_dump()
        return super().settings() | {"evaluator": evaluator, "control": control}

    def entries(self) -> list[Entry]:
        return [METHODS[EVALUATOR], METHODS[TERMINATION_METHOD]]

    def modules(self) -> list[str]:
        return self.study.facts.sources

    def sources(self) -> list[Stage]:
        return [ExploreOwnEnvironment(self.call, self.file)]

    def seconds(self, rates: costs.Rates) -> float:
        """Like an exploration that fits once and then plans, if every episode runs to its limit."""
        settings, facts = self.settings(), self.study.facts
        steps = settings["control"]["episodes"] * facts.longest_episode
        once = {"rebuild_every": steps, "rebuild_on_reset": False}
        like_exploring = {
            "method": EVALUATOR,
            "schedule": {"steps": steps, "warmup_steps": 0, **once},
            "model": settings["evaluator"],
            "planner": settings["control"],
        }
        return costs.exploration_seconds(settings | like_exploring, facts.sizes, rates)


class ScoreOwnExploration(ExplorerStage):
    kind, script = "scoring", "own_environment/score_own_exploration.py"

    def settings(self) -> dict[str, Any]:
        steps, count = self.study.settings.exploration.steps, self.study.settings.checkpoints
        checkpoints = sorted({max(2, steps * (index + 1) // count) for index in range(count)})
        evaluator = self.study.settings.evaluator.used_by(EVALUATOR)
        return super().settings() | {"checkpoints": checkpoints, "evaluator": evaluator}

    def entries(self) -> list[Entry]:
        return [METHODS[EVALUATOR]]

    def sources(self) -> list[Stage]:
        """All the explorations, because each run is scored on data from every run."""
        files = (
            replace(self.file, explorer=explorer, seeds=name_seeds([seed]))
            for explorer, seed in product(self.study.explorers, self.study.seeds)
        )
        return [ExploreOwnEnvironment(self.call, file) for file in files]

    def digest_of_runs(self) -> str:
        return digest([(job.seeds(), job.settings()) for job in self.sources()])
