"""The stages of chapter 4: the spec, code, inputs and cost of each."""

from dataclasses import replace

from lapex.pipeline.runs import name_seeds
from lapex.pipeline.selection import Selection
from lapex.pipeline.stage import Stage
from lapex.rl.cost import Seconds
from lapex.rl.settings import EVALUATOR
from lapex.rl.specs import (
    EvaluationSpec,
    ExplorationSpec,
    HeldOutSpec,
    TaskErrorSpec,
    TaskTransitionSpec,
)
from lapex.studies.exploration import specs
from lapex.studies.exploration.settings import EnvironmentSettings, variants
from lapex.support.rates import Rates
from lapex.support.registry import (
    ACTION_NOISE,
    ENVIRONMENTS,
    METHODS,
    TASK_PLANNER,
    UTILITIES,
    Entry,
    explorer_entry,
)

BARE_SIMULATOR_SECONDS = 8e-5
"""The time of one real step, without choosing its action."""


class EnvironmentStage(Stage):
    """A job in one of the thesis's environments."""

    @property
    def environment(self) -> EnvironmentSettings:
        return self.call.config.environments[self.file.problem]

    @property
    def environment_name(self) -> str:
        return self.file.problem

    def method(self) -> str:
        """The method of the dynamics model that the job trains."""
        return self.file.method

    def entries(self) -> list[Entry | None]:
        return [METHODS.get(self.method()), ENVIRONMENTS[self.environment_name]]

    def uses_gpu(self) -> bool:
        return self.call.uses_gpu

    def memory_mb(self) -> int:
        if self.call.scale != "thesis":
            return 2000
        return 6000 if self.uses_gpu() else 3000  # CUDA's libraries need the extra

    def seconds(self, rates: Rates) -> Seconds:
        return Seconds(*ENVIRONMENTS[self.environment_name].sizes, rates)


class Explore(EnvironmentStage):
    kind, script = "exploration", "exploration/explore_environment.py"

    def spec(self) -> ExplorationSpec:
        return specs.exploration(self.call.config, self.file.problem, self.file.explorer)

    def entries(self) -> list[Entry | None]:
        method, utility = self.file.method, self.file.option
        return [*super().entries(), explorer_entry(method, utility), UTILITIES.get(utility)]

    def estimated_seconds(self, rates: Rates) -> float:
        return self.seconds(rates).of_exploration(self.spec())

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
    def environment_name(self) -> str:
        return variants(self.call.config)[self.file.problem].environment

    def spec(self) -> ExplorationSpec:
        return specs.variant(self.call.config, self.file.problem, self.file.explorer)

    def priority(self) -> int:
        """Finish one variant before the next, in the order of the config."""
        return 20 - list(variants(self.call.config)).index(self.file.problem)

    def is_selected(self, selection: Selection) -> bool:
        return selection.keeps(replace(self.file, problem=self.environment_name))


class PlanTaskTransitions(EnvironmentStage):
    kind, script = "task_transitions", "exploration/plan_task_transitions.py"
    is_shared = True

    def spec(self) -> TaskTransitionSpec:
        return specs.task_transitions(self.call.config, self.file.problem)

    def estimated_seconds(self, rates: Rates) -> float:
        search, tasks = self.environment.task_transitions, ENVIRONMENTS[self.file.problem].tasks
        real_steps = len(tasks) * search.episodes * self.environment.simulator.episode_steps
        simulated = real_steps * search.iterations * search.samples * search.horizon
        return simulated * BARE_SIMULATOR_SECONDS

    def uses_gpu(self) -> bool:
        return False

    def is_selected(self, selection: Selection) -> bool:
        """Every method and every seed shares the test set."""
        return not selection.envs or self.file.problem in selection.envs


class ScoreBuffer(EnvironmentStage):
    """A job that trains a model on the buffer of an exploration."""

    def spec(self) -> EvaluationSpec | HeldOutSpec:
        raise NotImplementedError

    def exploration(self) -> Stage:
        return Explore(self.call, replace(self.file, stage="exploration"))

    def needs_test_set(self) -> bool:
        return False

    def test_set(self) -> list[Stage]:
        """The job that plans the task transitions, or an empty list if they aren't needed."""
        if not self.needs_test_set():
            return []
        seeds = name_seeds([self.environment.task_transitions.seed])
        file = replace(self.file, explorer=TASK_PLANNER, seeds=seeds, stage="task_transitions")
        return [PlanTaskTransitions(self.call, file)]

    def sources(self) -> list[Stage]:
        return [*self.test_set(), self.exploration()]

    def buffer_rows(self) -> int:
        """The number of the buffer's transitions that the job learns from."""
        return self.environment.exploration.steps

    def estimated_seconds(self, rates: Rates) -> float:
        spec, seconds = self.spec(), self.seconds(rates)
        if isinstance(spec, EvaluationSpec):
            return seconds.of_evaluation(spec, self.buffer_rows())
        sizes = spec.checkpoints if isinstance(spec, TaskErrorSpec) else [self.buffer_rows()]
        return sum(seconds.of_fit(spec.model, self.method(), rows) for rows in sizes)


class Evaluate(ScoreBuffer):
    kind, script = "evaluation", "exploration/evaluate_checkpoint.py"

    def spec(self) -> EvaluationSpec:
        return specs.evaluation(self.call.config, self.file.problem, self.file.explorer)

    def method(self) -> str:
        return EVALUATOR

    def buffer_rows(self) -> int:
        return self.file.step


class EvaluateTogether(Evaluate):
    """Evaluates all the checkpoints of one run, and writes what their own jobs would have."""

    def working_seconds(self) -> float:
        steps = self.environment.checkpoints
        files = (replace(self.file, stage=f"{self.kind}_{step}") for step in steps)
        return sum(Evaluate(self.call, file).working_seconds() for file in files)


class Retest(Evaluate):
    """One of several evaluations of a whole buffer. The file's step numbers the repeat."""

    kind, script = "retest", "exploration/retest_evaluator.py"
    is_in_all = False

    def buffer_rows(self) -> int:
        return self.environment.exploration.steps


class MeasureTaskError(ScoreBuffer):
    kind, script = "task_error", "exploration/measure_task_error.py"

    def spec(self) -> TaskErrorSpec:
        return specs.task_error(self.call.config, self.file.problem, self.file.explorer)

    def method(self) -> str:
        return "map"

    def needs_test_set(self) -> bool:
        return True


class Calibrate(ScoreBuffer):
    kind, script = "calibration", "exploration/calibrate_model.py"

    def spec(self) -> EvaluationSpec | HeldOutSpec:
        return specs.calibration(self.call.config, self.file.problem, self.file.explorer)

    def needs_test_set(self) -> bool:
        return self.environment.calibrates_on_test_set


class TryModel(ScoreBuffer):
    kind, script = "trial", "exploration/try_model.py"

    def spec(self) -> EvaluationSpec:
        return specs.trial(self.call.config, self.file.problem, self.file.method)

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
