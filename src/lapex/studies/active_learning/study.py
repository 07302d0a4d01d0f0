"""Declares active learning and its runs."""

from collections.abc import Iterator
from itertools import product

from lapex.pipeline.call import Call
from lapex.pipeline.runs import RunFile, name_seeds
from lapex.pipeline.selection import Selection
from lapex.pipeline.study import Study
from lapex.studies.active_learning.sections import SECTIONS
from lapex.studies.active_learning.settings import (
    ACTIVE_LEARNING,
    STRATEGIES,
    ActiveLearningSettings,
)
from lapex.studies.active_learning.stages import LearnActively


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
    sections=SECTIONS,
    targets={"active_learning": "Three ways to choose the rows to label, on six problems"},
)
