"""Declares the exploration study: its runs and its sections of the report."""

from functools import partial
from typing import Any

from lapex.pipeline.study import Section, Study
from lapex.studies.exploration import grid, stages
from lapex.studies.exploration.settings import Config, Environments

SECTIONS = [
    Section(
        "environments",
        "Exploration on MountainCar and AntMaze",
        "figure_4_4 table_4_1 table_4_2 figure_s_2 figure_4_5 table_4_3 figure_s_3 figure_4_6",
        "The Rényi utility stops growing once a model's members no longer overlap, and a small "
        "ensemble reaches that ceiling in the maze. So the laptop scale widens every method's "
        "variances there. Correlated noise and the planner are this artifact's own, and not the "
        "thesis's.",
    ),
    Section(
        "cheetah",
        "Exploration on HalfCheetah",
        "table_4_4 figure_4_8 figure_4_7 table_b_1 figure_b_3 table_s_2",
    ),
]
VIDEOS = ("video_running", "video_flipping", "video_maze")


def listed_settings(config: Config) -> dict[str, Any]:
    """Each environment's settings, without those of the stages that it doesn't have."""
    listed = {}
    for name, environment in config.environments.items():
        unused = {"reference"}
        unused |= set() if environment.tasks else {"evaluation"}
        unused |= set() if environment.calibrate else {"calibration"}
        unused |= set() if environment.measures_task_error else {"task_error", "task_transitions"}
        listed[name] = {key: value for key, value in environment if key not in unused}
    return listed


STUDY = Study(
    name="exploration",
    position=2,
    config={"environments": Environments},
    stages=stages.STAGES,
    grid=grid.files,
    reference_grid=partial(grid.files, for_reference=True),
    sections=SECTIONS,
    claim_scores=["ant_maze", "half_cheetah", "calibration"],
    listed_settings=listed_settings,
    is_in_thesis=True,
)
