from dataclasses import replace

import pandas as pd

from lapex.pipeline.inputs import runs_of
from lapex.report.layout import Column, Grid, Panel, grids, step_columns
from lapex.studies.exploration import scores

TITLE = "MountainCar"
CAPTION = (
    "The percentage of evaluation episodes that reach the flag, by the number of exploration "
    "steps that the evaluator learned from. Means over seeds with 95% intervals. Best is the "
    "highest point of the mean curve, which flatters noisy methods, and final is its last. "
    "Steps to the first flag are real ones, with the warm-up. A run that never arrives counts as "
    "its whole length, so where some don't arrive the mean is too low. Correlated noise and "
    "planned information are ours, not the thesis's. The thesis prints the same values for both "
    "Laplace MC rows with entropy."
)
READS = runs_of(["mountain_car"], "exploration", "evaluation")
SCORES = "mountain_car"

gather = scores.gather
summarise = scores.with_best_and_final


def panels(results: pd.DataFrame) -> list[Panel]:
    def success(title: str, metric: str) -> Panel:
        ends = [Column("Best", f"{metric}_best"), Column("Final", f"{metric}_final", is_final=True)]
        return Panel(title, "mountain_car", step_columns(results, metric) + ends)

    visits = [
        Column("Steps to the first flag", "steps_to_flag", digits=0),
        Column("Runs that arrive, %", "arrived", digits=0),
        Column("Times at the flag", "flags"),
        Column("State grid covered, %", "coverage"),
    ]
    return [
        success("Reaching the flag within the episode", "success"),
        success("Reaching it within 100 steps", "success_100"),
        Panel("While exploring", "mountain_car", visits),
    ]


def for_paper(results: pd.DataFrame) -> list[Grid]:
    within_episode, _, while_exploring = panels(results)
    *checkpoints, best, final = within_episode.columns
    start_and_end = replace(within_episode, columns=[*checkpoints[:2], best, final])
    first_flag = replace(while_exploring, columns=while_exploring.columns[:2])
    return grids(results, [start_and_end, first_flag])
