"""Declares the survey: its runs and its sections of the report."""

from collections.abc import Callable, Iterator, Sequence

from lapex.pipeline.call import Call
from lapex.pipeline.runs import RunFile, name_seeds
from lapex.pipeline.selection import Selection
from lapex.pipeline.study import Section, Study
from lapex.studies.survey.settings import BASELINES, SURVEY, SurveySettings
from lapex.studies.survey.stages import EnterSurvey, RunExperiment

SECTIONS = [
    Section(
        "field",
        "Where Laplace stands among the other methods",
        "survey figure_s_4 figure_s_5 figure_s_6 figure_s_7 figure_s_8 figure_s_9 figure_s_10",
        "This chapter goes beyond the thesis, to the methods of Son Nguyen's slides Uncertainty "
        "in Deep Learning & The case of Bayesian Deep Learning. The digits are MNIST's, at 14×14. "
        "No network trains on an 8 or a 9, so those serve as unfamiliar inputs. The networks are "
        "small, and a ranking here needn't hold for large ones. The survey has its own recipe and "
        "trains on fewer rows, so its NLLs can't be set beside chapter 3's.",
        question="How does Laplace compare with the field's other ways to estimate uncertainty?",
        main_figure="figure_s_4",
    ),
    Section(
        "experiments",
        "The survey's experiments",
        "figure_s_22 table_s_6 table_s_13 figure_s_11 figure_s_12 figure_s_13 figure_s_14 "
        "figure_s_15 figure_s_16 table_s_7",
        "The slides report results on large image classifiers. Here the networks have at most "
        "45,000 weights and train on 2,000 digits, so a verdict says whether a claim carries over "
        "to that size. It doesn't show that the original result is right or wrong.",
        question="Do the claims in Nguyen's slides hold for small networks?",
        lists_other_claims=True,
    ),
]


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
    position=3,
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
