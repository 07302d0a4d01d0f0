from matplotlib.figure import Figure

from lapex.pipeline.inputs import largest_scale
from lapex.records import Record
from lapex.reporting.learning_curves import by_utility
from lapex.studies.exploration import scores
from lapex.studies.exploration.tables import table_4_2

TITLE = "Learning curves on MountainCar"
CAPTION = (
    "Not in the thesis. Thick lines are means, thin lines are single seeds, and bands span the "
    "seeds. Look at how far the explorers are from random actions, and whether the gaps between "
    "them exceed those between seeds."
)
READS = largest_scale(table_4_2.READS)


def draw(runs: list[Record]) -> Figure:
    return by_utility(scores.gather(runs), "success", "Episodes that reach the flag, %")
