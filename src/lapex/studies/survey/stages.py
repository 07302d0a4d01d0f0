"""The stages of the survey. Their times are those of the committed runs, at every real scale."""

from dataclasses import replace

from lapex.pipeline.costs import Recorded
from lapex.pipeline.runs import name_seeds
from lapex.pipeline.stage import Stage
from lapex.studies.survey.settings import SURVEY, UNTUNED, SurveySettings, rounds, trained_method
from lapex.studies.survey.specs import DataSpec, EntrySpec, ExperimentSpec
from lapex.support.registry import BUILT_IN_METHODS, METHODS, TABLE_BASELINES, Entry

JOINING = "lapex.studies.survey.parts"
"""The module that joins the parts of a run."""


class PrepareSurvey(Stage):
    kind, script = "data", "survey/prepare_survey.py"

    def spec(self) -> DataSpec:
        return DataSpec(digit_rows=self.call.config.survey.digit_rows)

    def priority(self) -> int:
        return 60


class SurveyStage(Stage):
    @property
    def survey(self) -> SurveySettings:
        return self.call.config.survey

    def modules(self) -> list[str]:
        return [JOINING]

    def sources(self) -> list[Stage]:
        return [PrepareSurvey(self.call, replace(self.file, explorer="", stage="data"))]

    def priority(self) -> int:
        """The parts of long runs start first, because they are still the longest jobs."""
        return 46 if self.file.explorer in self.survey.split_jobs else 45


class EnterSurvey(SurveyStage):
    kind, script = "survey", "survey/enter_survey.py"

    def problems(self) -> list[str]:
        return self.survey.problems_of(self.file.explorer)

    def spec(self) -> EntrySpec:
        survey, entry = self.survey, self.file.explorer
        return EntrySpec(
            problem=self.file.problem,
            method=self.file.method,
            utility=self.file.option,
            digit_rows=survey.digit_rows,
            candidates={problem: survey.candidates(problem, entry) for problem in self.problems()},
            held_back=survey.held_back(entry),
            shared_prior=survey.with_shared_prior(entry),
            calibrated=entry in survey.calibrated,
        )

    def parts(self) -> list[Stage]:
        files = (
            replace(self.file, problem=problem, seeds=name_seeds([seed]), stage=EnterRound.kind)
            for problem, seed in rounds(self.problems(), self.seeds())
        )
        return [EnterRound(self.call, file) for file in files]

    def entries(self) -> list[Entry]:
        method = self.file.method
        return [TABLE_BASELINES[method] if method in UNTUNED else METHODS[trained_method(method)]]


class EnterRound(EnterSurvey):
    """One problem and seed of an entry that is split into several jobs."""

    kind = "round"

    def problems(self) -> list[str]:
        return [self.file.problem]

    def recorded(self) -> Recorded | None:
        """An equal share of the whole entry's time."""
        whole = EnterSurvey(self.call, replace(self.file, problem=SURVEY, stage=EnterSurvey.kind))
        recorded = whole.recorded()
        return recorded and recorded._replace(seconds=recorded.seconds / len(whole.problems()))


class RunExperiment(SurveyStage):
    kind, script = "experiment", "survey/run_experiment.py"

    def spec(self) -> ExperimentSpec:
        return ExperimentSpec(
            problem=self.file.problem,
            method=self.file.method,
            digit_rows=self.survey.digit_rows,
            estimator=self.survey.on("digits"),
        )

    def entries(self) -> list[Entry]:
        return list(BUILT_IN_METHODS.values())

    def parts(self) -> list[Stage]:
        files = (replace(self.file, seeds=name_seeds([seed])) for seed in self.seeds())
        return [RunExperiment(self.call, file) for file in files]

    def modules(self) -> list[str]:
        return [*super().modules(), f"lapex.studies.survey.experiments.{self.file.method}"]
