"""The stages of chapter 4: the settings, code, inputs and cost of each."""

from dataclasses import replace
from typing import Any

from lapex.pipeline import costs
from lapex.pipeline.runs import name_seeds
from lapex.pipeline.selection import Selection
from lapex.pipeline.stage import Stage
from lapex.registry import (
    ACTION_NOISE,
    ENVIRONMENTS,
    METHODS,
    TASK_PLANNER,
    UTILITIES,
    Entry,
    explorer_entry,
)
from lapex.settings.exploration import EVALUATOR, EvaluationSettings
from lapex.studies.exploration import slices
from lapex.studies.exploration.settings import EnvironmentSettings, Variant, variants

BARE_SIMULATOR_SECONDS = 8e-5
"""The time of one real step, without choosing its action."""


class EnvironmentStage(Stage):
    """A job in an environment. The function of `slices` named by `kind` gives its settings."""

    @property
    def environment(self) -> EnvironmentSettings:
        return self.call.config.environments[self.file.problem]

    @property
    def environment_name(self) -> str:
        return self.file.problem

    @property
    def sizes(self) -> tuple[int, int]:
        return ENVIRONMENTS[self.environment_name].sizes

    def method(self) -> str:
        """The method of the dynamics model that the job trains."""
        return self.file.method

    def settings(self) -> slices.Slice:
        return getattr(slices, self.kind)(self.call.config, self.file.problem, self.file.explorer)

    def entries(self) -> list[Entry | None]:
        return [METHODS.get(self.method()), ENVIRONMENTS[self.environment_name]]

    def uses_gpu(self) -> bool:
        return self.call.uses_gpu

    def memory_mb(self) -> int:
        if self.call.scale != "thesis":
            return 2000
        return 6000 if self.uses_gpu() else 3000  # CUDA's libraries need the extra

    def fit_seconds(self, model: dict[str, Any], rows: int, rates: costs.Rates) -> float:
        return costs.fit_seconds(model, self.method(), rows, sum(self.sizes), self.sizes[0], rates)


class Explore(EnvironmentStage):
    kind, script = "exploration", "exploration/explore_environment.py"

    def entries(self) -> list[Entry | None]:
        method, utility = self.file.method, self.file.utility
        return [*super().entries(), explorer_entry(method, utility), UTILITIES.get(utility)]

    def seconds(self, rates: costs.Rates) -> float:
        return costs.exploration_seconds(self.settings(), self.sizes, rates)

    def uses_gpu(self) -> bool:
        return self.call.uses_gpu and self.file.method not in ACTION_NOISE

    def priority(self) -> int:
        """Explore the cheap environments first. Scoring jobs go before any exploration."""
        return 30 - list(ENVIRONMENTS).index(self.file.problem)


class ExploreVariant(Explore):
    """An exploration at settings other than the scale's. The file's problem names the variant."""

    kind, script = "variant", "exploration/explore_variant.py"
    is_in_all = False

    @property
    def variant(self) -> Variant:
        return variants(self.call.config)[self.file.problem]

    @property
    def environment_name(self) -> str:
        return self.variant.environment

    def priority(self) -> int:
        """Finish one variant before the next, in the order of the config."""
        return 20 - list(variants(self.call.config)).index(self.file.problem)

    def is_selected(self, selection: Selection) -> bool:
        return selection.keeps(replace(self.file, problem=self.environment_name))


class PlanTaskTransitions(EnvironmentStage):
    kind, script = "task_transitions", "exploration/plan_task_transitions.py"
    is_shared = True

    def seconds(self, rates: costs.Rates) -> float:
        search, tasks = self.environment.task_transitions, ENVIRONMENTS[self.file.problem].tasks
        real_steps = len(tasks) * search.episodes * self.environment.simulator.episode_steps
        simulated = real_steps * search.iterations * search.samples * search.horizon
        return costs.START_SECONDS + simulated * BARE_SIMULATOR_SECONDS

    def uses_gpu(self) -> bool:
        return False

    def is_selected(self, selection: Selection) -> bool:
        """Every method and every seed shares the test set."""
        return not selection.envs or self.file.problem in selection.envs


class ScoreBuffer(EnvironmentStage):
    """A job that trains a model on the buffer of an exploration."""

    def exploration(self) -> Stage:
        return Explore(self.call, replace(self.file, stage="exploration"))

    def test_set(self) -> list[Stage]:
        """The job that plans the task transitions, or an empty list if they aren't needed."""
        if "task_transitions" not in self.settings():
            return []
        seeds = name_seeds([self.environment.task_transitions.seed])
        file = replace(self.file, explorer=TASK_PLANNER, seeds=seeds, stage="task_transitions")
        return [PlanTaskTransitions(self.call, file)]

    def sources(self) -> list[Stage]:
        return [*self.test_set(), self.exploration()]

    def buffer_rows(self) -> int:
        """The number of the buffer's transitions that the job learns from."""
        return self.file.step or self.environment.exploration.steps

    def seconds(self, rates: costs.Rates) -> float:
        settings, last = self.settings(), self.environment.exploration.steps
        if "task_transitions" in settings:  # it fits models, and learns no policy
            sizes = settings.get("checkpoints", [last])
            fits = (self.fit_seconds(settings["model"], rows, rates) for rows in sizes)
            return costs.START_SECONDS + sum(fits)
        rows = self.buffer_rows()
        budget = EvaluationSettings.parse(settings["evaluation"]).at(rows, last)
        model, policy = budget.model.used_by(self.method()), budget.policy.model_dump()
        learning = costs.policy_seconds(self.sizes, self.method(), model, policy, rates)
        real_steps = budget.episodes * self.environment.simulator.episode_steps
        policies = len(settings["tasks"]) * budget.policies
        seconds = (1 if budget.share_model else policies) * self.fit_seconds(model, rows, rates)
        seconds += policies * (learning + real_steps * costs.SIMULATOR_SECONDS)
        return costs.START_SECONDS + seconds


class Evaluate(ScoreBuffer):
    kind, script = "evaluation", "exploration/evaluate_checkpoint.py"

    def method(self) -> str:
        return EVALUATOR


class Retest(Evaluate):
    """One of several evaluations of a whole buffer. The file's step numbers the repeat."""

    kind, script = "retest", "exploration/retest_evaluator.py"
    is_in_all = False

    def settings(self) -> slices.Slice:
        return slices.evaluation(self.call.config, self.file.problem, self.file.explorer)

    def buffer_rows(self) -> int:
        return self.environment.exploration.steps


class MeasureTaskError(ScoreBuffer):
    kind, script = "task_error", "exploration/measure_task_error.py"

    def method(self) -> str:
        return "map"


class Calibrate(ScoreBuffer):
    kind, script = "calibration", "exploration/calibrate_model.py"


class TryModel(ScoreBuffer):
    kind, script = "trial", "exploration/try_model.py"

    def exploration(self) -> Stage:
        explorer = self.environment.trials.buffer
        return Explore(self.call, replace(self.file, explorer=explorer, stage="exploration"))


STAGES = [
    Explore,
    ExploreVariant,
    PlanTaskTransitions,
    Evaluate,
    Retest,
    MeasureTaskError,
    Calibrate,
    TryModel,
]
