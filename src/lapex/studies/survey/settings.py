"""Settings of the survey. workflow/config/thesis.yaml gives each one's meaning and value."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from lapex.estimators.settings import EstimatorSettings
from lapex.studies.survey.specs import Candidates
from lapex.support.errors import LapexError, unknown
from lapex.support.registry import METHODS, TASKS
from lapex.support.setting_types import Distinct, Method, Seeds, split_explorer
from lapex.support.settings import Count, Natural, Positive, Settings

SURVEY = "survey"
"""The name that the survey's runs have in place of a problem's."""
TASKS_OF = {
    "simulated": "regression",
    "boston": "regression",
    "digits": "classification",
    "moons": "classification",
}
TEST_SHARES = {"boston": 25 / 85, "digits": 1 / 3}
"""The test rows' share, without the validation rows, where the seeds' splits overlap."""
CONVERGED_TEST_SHARE = 0.2
"""In the experiment `converged`, the share of a table that tests. As many rows are held out."""
BASELINES = {
    "constant": TASKS,
    "gaussian_process": ("regression",),
    "temperature_scaling": ("classification",),
}
"""What a method must beat to earn its place on the leaderboard, each with its tasks."""
UNTUNED = ("constant", "gaussian_process")
"""The entries that have no setting to choose on the validation rows."""
OWN_PRIOR = ("variational_dropout", "rank1_bnn", "hyper_ensemble")
"""The methods whose prior is a part of the method, so that they can't have HMC's."""
SHARED_PRIOR = "shared_prior"
"""The name, in a run's arrays, of the fit that has HMC's prior."""

Experiment = Literal[
    "diversity",
    "ensemble_size",
    "connectivity",
    "sweeps",
    "width",
    "blends",
    "architectures",
    "converged",
]


class SurveySettings(Settings):
    seeds: Seeds
    reference_seeds: Count | None = None
    without_further_seeds: tuple[str, ...] = ()
    split_jobs: Distinct[str] = ()
    entries: Distinct[str]
    calibrated: Distinct[str] = ()
    experiments: Distinct[Experiment]
    digit_rows: Annotated[int, Field(ge=100, le=2000)]
    estimator: EstimatorSettings
    options: dict[str, dict[str, object]]
    changes: dict[str, dict[str, object]]
    tuned: str
    tuned_instead: dict[Method, str]
    factors: Annotated[tuple[Positive, ...], Field(min_length=1)]
    further_factors: Natural = 0

    @model_validator(mode="after")
    def _check(self) -> Self:
        places = [*TASKS_OF, *METHODS, *(f"{p}/{m}" for p in TASKS_OF for m in METHODS)]
        if unknown_places := {*self.changes} - {*places}:
            raise unknown("place in survey.changes:", min(unknown_places), places)
        numbers = [name for name, value in self.estimator if isinstance(value, float)]
        if untunable := {self.tuned, *self.tuned_instead.values()} - {*numbers}:
            raise unknown("setting to tune", min(untunable), numbers)
        names = [*METHODS, *BASELINES, *self.entries, *get_args(Experiment)]
        for key in ("without_further_seeds", "split_jobs"):
            if unknown_names := {*getattr(self, key)} - {*names}:
                raise unknown(f"entry in survey.{key}:", min(unknown_names), names)
        for entry in self.calibrated:
            if (method := split_explorer(entry)[0]) not in METHODS:
                raise unknown("method in survey.calibrated:", method, METHODS)
        for entry in self.entries:
            method, option = split_explorer(entry)
            if option and method in UNTUNED:
                raise LapexError(f"The survey's {method} takes no option, and has {option!r}.")
            if option and option not in self.options:
                raise unknown("option", option, self.options)
            if not self.problems_of(entry):
                raise LapexError(f"The survey's {entry} suits none of its problems.")
            for problem in self.problems_of(entry):
                self._check_entry(problem, entry)
        return self

    def on(self, problem: str, entry: str = "") -> EstimatorSettings:
        method, option = split_explorer(entry)
        values = self.estimator.model_dump() | {"task": TASKS_OF[problem]}
        for place in (problem, method, f"{problem}/{method}"):
            values |= self.changes.get(place, {})
        return EstimatorSettings.parse(values | self.options.get(option, {}))

    def seeds_in_reference(self, name: str) -> tuple[int, ...]:
        """The seeds of an entry's or an experiment's committed run."""
        if self.reference_seeds is None or name in self.without_further_seeds:
            return self.seeds
        return tuple(range(self.reference_seeds))

    def held_back(self, entry: str) -> int:
        """The number of candidates at each end that are tried only if the search gets there."""
        return self.further_factors if len(self.factors) > 1 and entry not in UNTUNED else 0

    def _all_factors(self, entry: str) -> list[float]:
        """`factors`, continued at each end by the ratio of the last two."""
        factors = sorted(self.factors) if self.held_back(entry) else list(self.factors)
        for _ in range(self.held_back(entry)):
            factors = [factors[0] ** 2 / factors[1], *factors, factors[-1] ** 2 / factors[-2]]
        return [float(f"{factor:.12g}") for factor in factors]

    def _check_entry(self, problem: str, entry: str) -> None:
        method, settings = split_explorer(entry)[0], self.on(problem, entry)
        if method not in UNTUNED:
            settings.check_method(trained_method(method))
            settings.check_options(trained_method(method))
            name = self.tuned_instead.get(method, self.tuned)
            for factor in self.factors:
                settings.changed(**{name: factor * getattr(settings, name)})

    def candidates(self, problem: str, entry: str) -> Candidates:
        method, settings = split_explorer(entry)[0], self.on(problem, entry)
        if method in UNTUNED:
            return (EstimatorSettings(task=settings.task),)
        name = self.tuned_instead.get(method, self.tuned)

        def candidate(factor: float) -> EstimatorSettings | None:
            try:
                changed = settings.changed(**{name: factor * getattr(settings, name)})
            except LapexError:
                return None
            return changed.for_method(trained_method(method))

        return tuple(map(candidate, self._all_factors(entry)))

    def problems_of(self, entry: str) -> list[str]:
        """The problems that the entry suits."""
        method, option = split_explorer(entry)
        tasks = BASELINES.get(method) or METHODS[method].tasks
        if "link" in self.options.get(option, {}):
            tasks = ("classification",)
        problems = [problem for problem, task in TASKS_OF.items() if task in tasks]
        if method in BASELINES:
            problems = [problem for problem in problems if problem != "moons"]
        return problems

    def with_shared_prior(self, entry: str) -> EstimatorSettings | None:
        """The entry's settings on the simulated data under HMC's prior, if it can have that."""
        method = split_explorer(entry)[0]
        if method in (*OWN_PRIOR, *BASELINES) or "simulated" not in self.problems_of(entry):
            return None
        hmc = self.on("simulated", "hmc")
        prior = hmc.model_dump(include={"prior_precision", "prior_counted", "prior_scale"})
        return (
            self.on("simulated", entry).changed(**prior, tune_by_evidence=False).for_method(method)
        )


def rounds(problems: Iterable[str], seeds: Sequence[int]) -> list[tuple[str, int]]:
    """Each problem and seed that an entry is fitted on. The moons are only drawn, from one seed."""
    return [
        (problem, seed)
        for problem in problems
        for seed in (seeds[:1] if problem == "moons" else seeds)
    ]


def trained_method(method: str) -> str:
    """The method that an entry trains. Temperature scaling starts from the MAP network."""
    return "map" if method == "temperature_scaling" else method


def family_of(method: str) -> str:
    return "Baselines" if method in BASELINES else METHODS[method].family
