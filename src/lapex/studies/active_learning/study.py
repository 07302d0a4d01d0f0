"""Declares active learning: its runs and its section of the report."""

from collections.abc import Iterator
from itertools import product

from lapex.pipeline.call import Call
from lapex.pipeline.runs import RunFile, name_seeds
from lapex.pipeline.selection import Selection
from lapex.pipeline.study import Section, Study
from lapex.studies.active_learning.settings import (
    ACTIVE_LEARNING,
    STRATEGIES,
    ActiveLearningSettings,
)
from lapex.studies.active_learning.stages import LearnActively

SECTION = Section(
    "active-learning",
    "Active learning",
    "figure_s_21 table_s_4 figure_s_17",
    "The thesis leaves this for future work. A network learns from a few labelled rows, chooses a "
    "batch of a pool to label, and is trained again. The batch is random, or the rows of largest "
    "epistemic variance, or what the model's select returns: the rows whose labels together would "
    "most reduce the pool's variance. The networks are small and the labels few, and a ranking "
    "here needn't hold beyond that.",
    question="Does a network learn more from rows that it chooses than from random ones?",
    main_figure="figure_s_21",
)


def grid(call: Call, selection: Selection) -> Iterator[RunFile]:
    settings: ActiveLearningSettings = call.config.active_learning
    seeds = name_seeds(selection.seeds or settings.seeds)
    for explorer in map("-".join, product(settings.methods, STRATEGIES)):
        yield RunFile(call.scale, ACTIVE_LEARNING, explorer, seeds, LearnActively.kind)


STUDY = Study(
    name="active_learning",
    position=4,
    config={"active_learning": ActiveLearningSettings},
    stages=[LearnActively],
    grid=grid,
    sections=[SECTION],
    targets={"active_learning": "Three ways to choose the rows to label, on six problems"},
)
