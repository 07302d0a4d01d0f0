import pandas as pd

from lapex.pipeline.inputs import runs_of
from lapex.report import statistics
from lapex.report.layout import Grid, Panel, grids, step_columns
from lapex.studies.exploration import scores
from lapex.studies.exploration.settings import Config

TITLE = "AntMaze"
CAPTION = (
    "The percentage of the maze's cells that the ant's torso has visited, by exploration step. "
    "Means over seeds with 95% intervals. A row without a value of the thesis beside it is our "
    "addition."
)
READS = runs_of(["ant_maze"], "exploration")
SCORES = "ant_maze"

gather = scores.gather
summarise = statistics.summarise


def settings(config: Config) -> tuple[int, ...]:
    """The steps at which `gather` reads the coverage."""
    return config.environments["ant_maze"].checkpoints


def panels(results: pd.DataFrame) -> list[Panel]:
    return [Panel("Coverage", "ant_maze", step_columns(results, "coverage"))]


def for_paper(results: pd.DataFrame) -> list[Grid]:
    return grids(results, [Panel("Coverage", "ant_maze", step_columns(results, "coverage", 0))])
