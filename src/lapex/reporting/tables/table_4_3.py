import pandas as pd

from lapex.reporting import statistics
from lapex.reporting.layout import Panel, step_columns

TITLE = "AntMaze"
CAPTION = (
    "The percentage of the maze's cells that the ant's torso has visited, by exploration step. "
    "Means over seeds with 95% intervals. Correlated noise and planned information are ours, not "
    "the thesis's."
)

summarise = statistics.summarise


def panels(results: pd.DataFrame) -> list[Panel]:
    return [Panel("Coverage", "ant_maze", step_columns(results, "coverage"))]
