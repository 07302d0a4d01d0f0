"""Settings of the survey. workflow/config/thesis.yaml gives each one's meaning and value."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from lapex.errors import LapexError, unknown
from lapex.registry import METHODS
from lapex.settings.base import Positive, Settings
from lapex.settings.estimator import EstimatorSettings
from lapex.settings.names import Distinct, Method, Seeds, split_explorer

SURVEY = "survey"
"""The name that the survey's runs have in place of a problem's."""
TASKS_OF = {
    "simulated": "regression",
    "boston": "regression",
    "digits": "classification",
    "moons": "classification",
}

Experiment = Literal["diversity", "ensemble_size", "connectivity", "sweeps", "width", "blends"]


class SurveySettings(Settings):
    seeds: Seeds
    entries: Distinct[str]
    experiments: Distinct[Experiment]
    digit_rows: Annotated[int, Field(ge=100, le=2000)]
    estimator: EstimatorSettings
    options: dict[str, dict[str, Any]]
    changes: dict[str, dict[str, Any]]
    tuned: str
    tuned_instead: dict[Method, str]
    factors: Annotated[tuple[Positive, ...], Field(min_length=1)]

    @model_validator(mode="after")
    def _check(self) -> Self:
        places = [*TASKS_OF, *METHODS, *(f"{p}/{m}" for p in TASKS_OF for m in METHODS)]
        for place in {*self.changes} - {*places}:
            raise unknown("place in survey.changes:", place, places)
        numbers = [name for name, value in self.estimator if isinstance(value, float)]
        for name in {self.tuned, *self.tuned_instead.values()} - {*numbers}:
            raise unknown("setting to tune", name, numbers)
        for entry in self.entries:
            if (option := split_explorer(entry)[1]) and option not in self.options:
                raise unknown("option", option, self.options)
            if not self.by_problem(entry):
                raise LapexError(f"The survey's {entry} suits none of its problems.")
        return self

    def on(self, problem: str, entry: str = "") -> EstimatorSettings:
        method, option = split_explorer(entry)
        values = self.estimator.model_dump() | {"task": TASKS_OF[problem]}
        for place in (problem, method, f"{problem}/{method}"):
            values |= self.changes.get(place, {})
        return EstimatorSettings.parse(values | self.options.get(option, {}))

    def by_problem(self, entry: str) -> dict[str, list[dict[str, Any]]]:
        """The candidate settings to tune over, for each problem that the entry supports."""
        method, found = split_explorer(entry)[0], {}
        name = self.tuned_instead.get(method, self.tuned)
        for problem, task in TASKS_OF.items():
            settings = self.on(problem, entry)
            if task in METHODS[method].tasks and (settings.classifies or settings.link == "probit"):
                settings.check_method(method)
                settings.check_options(method)
                tried = ({name: factor * getattr(settings, name)} for factor in self.factors)
                found[problem] = [settings.model_copy(update=t).used_by(method) for t in tried]
        return found
