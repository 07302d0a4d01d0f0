import pandas as pd

from lapex.pipeline.inputs import runs_of
from lapex.report import statistics
from lapex.report.layout import Column, Panel
from lapex.studies.exploration import scores
from lapex.studies.exploration.settings import THESIS_SETTINGS

TITLE = "MountainCar's first steps at the thesis's settings"
CAPTION = (
    "The thesis scale's networks, rebuilds and rewards, for the first steps of a run. The laptop "
    "scale doesn't shrink these runs. The flag is at position 0.45. A run that never arrives "
    "counts as its whole length. The time is that of the job's processor. Means over seeds with "
    "95% intervals."
)
READS = runs_of([THESIS_SETTINGS], "variant")
SCORES = "thesis_settings"

gather = scores.gather_variants
summarise = statistics.summarise


def panels(results: pd.DataFrame) -> list[Panel]:
    columns = [
        Column("Steps to the first flag", "steps_to_flag", digits=0),
        Column("Runs that arrive, %", "arrived", digits=0),
        Column("Highest position", "highest_position", digits=2),
        Column("State grid covered, %", "coverage"),
        Column("Minutes", "minutes", digits=0),
    ]
    return [Panel("While exploring", THESIS_SETTINGS, columns)]
