"""MountainCar's learning curves."""

from matplotlib.figure import Figure

from lapex.records import Record
from lapex.reporting import scores
from lapex.reporting.learning_curves import by_utility


def draw(runs: list[Record]) -> Figure:
    return by_utility(scores.gather(runs), "success", "Episodes that reach the flag, %")
