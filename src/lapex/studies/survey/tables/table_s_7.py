import pandas as pd

from lapex.pipeline.inputs import runs_of, together
from lapex.report.layout import Column, Panel
from lapex.studies.survey import experiment_scores
from lapex.studies.survey.settings import SURVEY

TITLE = "The experiments in numbers"
CAPTION = (
    "Not in the thesis. The values from Figures S.11 to S.16 on which the slides' claims are "
    "judged. Means over seeds with 95% intervals, which are widened because the splits share rows."
)
SCORES = "experiments"
PANELS = [
    Panel(
        "Pairs of checkpoints from the later half of training",
        "diversity",
        [Column("Cosine", "cosine", digits=2), Column("Labels that differ, %", "disagreement")],
    ),
    Panel(
        "One member or draw, and ten",
        "ensemble_size",
        [
            Column("Accuracy of one, %", "accuracy_of_one"),
            Column("Accuracy of ten, %", "accuracy_of_all"),
            Column("NLL of one", "nll_of_one", digits=3),
            Column("NLL of ten", "nll_of_all", digits=3),
        ],
    ),
    Panel(
        "Paths between two minima",
        "connectivity",
        [
            Column("Accuracy at the ends, %", "accuracy_at_ends"),
            Column("Lowest accuracy, %", "accuracy_at_worst"),
        ],
    ),
    Panel(
        "Width, and the widest network on corrupted labels",
        "width",
        [
            Column("ECE, 16 units, %", "ece_narrow"),
            Column("ECE, 128 units, %", "ece_widest"),
            Column("Accuracy, corrupted, %", "accuracy_corrupted"),
            Column("NLL, corrupted", "nll_corrupted", digits=3),
        ],
    ),
    Panel("DDU, on unfamiliar against blended digits", "blends", [Column("AUROC, %", "auroc")]),
]
READS = together(*(runs_of([SURVEY], "experiment", method=panel.problem) for panel in PANELS))

gather = experiment_scores.gather
summarise = experiment_scores.summarise


def panels(results: pd.DataFrame) -> list[Panel]:
    return PANELS
