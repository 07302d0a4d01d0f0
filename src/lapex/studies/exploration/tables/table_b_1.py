import pandas as pd

from lapex.pipeline.inputs import runs_of
from lapex.report import statistics
from lapex.report.layout import Column, Panel
from lapex.studies.exploration import scores

TITLE = "Calibration on HalfCheetah"
CAPTION = (
    "How well each method's own model ranks its errors on the transitions of a task. They come "
    "from a planner that has the true simulator or, where a return is shown, from a policy learned "
    "in the model. Means over seeds with 95% intervals, and a lower AUSE is better. The thesis "
    "doesn't say how it combined the state's dimensions, so its values compare with ours in order "
    "only, not in size."
)
READS = runs_of(["half_cheetah"], "calibration")
SCORES = "calibration"

gather = scores.gather
summarise = statistics.summarise


def panels(results: pd.DataFrame) -> list[Panel]:
    columns = [
        Column(f"{task.title()}{note}", f"{task}_{metric}", digits=digits)
        for metric, note, digits in (("ause_sum", " (sum)", 1), ("ause", "", 3))
        for task in ("running", "flipping", "average")
    ]
    returns = [Column(task.title(), task) for task in ("running", "flipping")]
    return [
        Panel("AUSE", "half_cheetah", columns),
        Panel("Return of the policy learned in the model", "half_cheetah", returns),
    ]
