"""Declares the survey and its runs."""

from collections.abc import Callable, Iterator, Sequence

from lapex.pipeline.call import Call
from lapex.pipeline.runs import RunFile, name_seeds
from lapex.pipeline.selection import Selection
from lapex.pipeline.study import Study
from lapex.studies.survey.sections import SECTIONS
from lapex.studies.survey.settings import BASELINES, SURVEY, SurveySettings
from lapex.studies.survey.stages import EnterSurvey, RunExperiment


def _files(call: Call, seeds_of: Callable[[str], Sequence[int]]) -> Iterator[RunFile]:
    settings: SurveySettings = call.config.survey
    for stage, names in (("survey", settings.entries), ("experiment", settings.experiments)):
        for name in names:
            yield RunFile(call.scale, SURVEY, name, name_seeds(seeds_of(name)), stage)


def grid(call: Call, selection: Selection) -> Iterator[RunFile]:
    return _files(call, lambda _: selection.seeds or call.config.survey.seeds)


def reference_grid(call: Call, selection: Selection) -> Iterator[RunFile]:
    return _files(call, call.config.survey.seeds_in_reference)


STUDY = Study(
    name="survey",
    position=5,
    config={"survey": SurveySettings},
    stages=[EnterSurvey, RunExperiment],
    grid=grid,
    reference_grid=reference_grid,
    grid_keys=["survey.entries"],
    own_methods=list(BASELINES),
    sections=SECTIONS,
    claim_scores=["survey", "architectures", "experiments"],
    targets={"survey": "Every method on one leaderboard, and the survey's experiments"},
)
