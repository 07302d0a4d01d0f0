import numpy as np
from matplotlib.figure import Figure

from lapex.pipeline.inputs import largest_scale
from lapex.records import Record
from lapex.report.learning_curves import by_utility
from lapex.studies.exploration import scores
from lapex.studies.exploration.tables import table_4_3

TITLE = "Coverage curves on AntMaze"
CAPTION = (
    "Not in the thesis. Thick lines are means, and thin lines are single seeds. Look at how far "
    "the explorers are from random actions, and whether the gaps between them exceed those between "
    "seeds."
)
READS = largest_scale(table_4_3.READS)
POINTS = 60


def draw(runs: list[Record]) -> Figure:
    header = runs[0].header
    steps = np.linspace(1, header["settings"]["schedule"]["steps"], POINTS).astype(int).tolist()
    return by_utility(scores.gather(runs, {header["scale"]: steps}), "coverage", "Maze covered, %")
