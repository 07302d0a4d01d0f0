"""The stages of the survey."""

from dataclasses import replace
from typing import Any

from lapex.pipeline import costs
from lapex.pipeline.runs import name_seeds
from lapex.pipeline.stage import Stage
from lapex.registry import BUILT_IN_METHODS, METHODS, Entry
from lapex.studies.survey.settings import (
    SHARED_PRIOR,
    UNTUNED,
    SurveySettings,
    registry_entry,
    rounds,
)

SHAPES = {"simulated": (300, 1, 1), "boston": (300, 13, 1), "digits": (2000, 196, 4)}
"""The rows, inputs and outputs that the estimate of cost assumes."""
TRAININGS = {"sweeps": 60, "width": 25, "architectures": 150, "converged": 30}
"""Roughly how many plain trainings each experiment costs. Those not listed cost six."""


class PrepareSurvey(Stage):
    kind, script = "data", "survey/prepare_survey.py"

    def settings(self) -> dict[str, Any]:
        return {"digit_rows": self.call.config.survey.digit_rows}

    def priority(self) -> int:
        return 60


class SurveyStage(Stage):
    @property
    def survey(self) -> SurveySettings:
        return self.call.config.survey

    def settings(self) -> dict[str, Any]:
        """The job's settings. An option such as mixup is stored in the `utility` field."""
        file = self.file
        names = {"problem": file.problem, "method": file.method, "utility": file.utility}
        return names | {"digit_rows": self.survey.digit_rows}

    def sources(self) -> list[Stage]:
        return [PrepareSurvey(self.call, replace(self.file, explorer="", stage="data"))]

    def priority(self) -> int:
        """The parts of long runs start first, because they are still the longest jobs."""
        return 46 if self.file.explorer in self.survey.split_jobs else 45


class EnterSurvey(SurveyStage):
    kind, script = "survey", "survey/enter_survey.py"

    def settings(self) -> dict[str, Any]:
        survey, entry = self.survey, self.file.explorer
        calibrated = {"calibrated": True} if entry in survey.calibrated else {}
        return (
            super().settings()
            | calibrated
            | {
                "candidates": self.candidates(),
                "held_back": survey.held_back(entry),
                SHARED_PRIOR: survey.with_shared_prior(entry),
            }
        )

    def candidates(self) -> dict[str, list[dict[str, Any]]]:
        return self.survey.by_problem(self.file.explorer)

    def parts(self) -> list[Stage]:
        return [
            EnterRound(
                self.call,
                replace(self.file, problem=problem, seeds=name_seeds([seed]), stage="round"),
            )
            for problem, seed in rounds(self.candidates(), self.seeds())
        ]

    def entries(self) -> list[Entry]:
        return [registry_entry(self.file.method), METHODS["map"]]

    def seconds(self, rates: costs.Rates) -> float:
        survey, entry, method = self.survey, self.file.explorer, self.file.method
        if method in UNTUNED:
            return costs.START_SECONDS + len(self.seeds())
        fits = len(survey.factors) + min(survey.held_back(entry), 1)
        return costs.START_SECONDS + len(self.seeds()) * fits * sum(
            costs.fit_seconds(candidates[0], method, *SHAPES[problem], rates)
            for problem, candidates in self.candidates().items()
            if problem in SHAPES
        )


class EnterRound(EnterSurvey):
    """One problem and seed of an entry that is split into several jobs."""

    kind = "round"

    def candidates(self) -> dict[str, list[dict[str, Any]]]:
        return {self.file.problem: super().candidates()[self.file.problem]}


class RunExperiment(SurveyStage):
    kind, script = "experiment", "survey/run_experiment.py"

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"estimator": self.survey.on("digits").model_dump(mode="json")}

    def entries(self) -> list[Entry]:
        return list(BUILT_IN_METHODS.values())

    def parts(self) -> list[Stage]:
        files = (replace(self.file, seeds=name_seeds([seed])) for seed in self.seeds())
        return [RunExperiment(self.call, file) for file in files]

    def modules(self) -> list[str]:
        return [f"lapex.studies.survey.experiments.{self.file.method}"]

    def seconds(self, rates: costs.Rates) -> float:
        training = costs.fit_seconds(self.settings()["estimator"], "map", *SHAPES["digits"], rates)
        trainings = len(self.seeds()) * TRAININGS.get(self.file.method, 6)
        return costs.START_SECONDS + trainings * training
