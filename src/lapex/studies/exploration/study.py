"""Declares the exploration study: its runs and its sections of the report."""

from functools import partial

from lapex.pipeline.study import Section, Study
from lapex.studies.exploration import gpu_rates, grid, stages
from lapex.studies.exploration.settings import AblationSettings, Config, Environments, Variant

SECTIONS = [
    Section(
        "environments",
        "Exploration on MountainCar and AntMaze",
        "figure_4_4 table_4_1 table_4_2 figure_s_2 figure_4_5 table_4_3 figure_s_3 figure_4_6",
        "The Rényi utility stops growing once a model's members no longer overlap, and a small "
        "ensemble reaches that ceiling in the maze. So the laptop scale widens every method's "
        "variances there. Correlated noise and the planner are this artifact's own, and not the "
        "thesis's.",
        question="Does an agent that seeks its model's uncertainty get further than a random one?",
        main_figure="figure_s_3",
    ),
    Section(
        "cheetah",
        "Exploration on HalfCheetah",
        "figure_s_20 table_4_4 table_s_12 table_s_11 figure_4_8 figure_4_7 table_b_1 figure_b_3 "
        "table_s_2",
        "The thesis scores an explorer's data by the return of policies that are learned from it. "
        "Task error is our own score: the error, on transitions that the tasks need, of a model "
        "that is learned from the data. MAX is the deep ensemble with the Rényi utility.",
        question="Which explorer collects the best data for learning to run and to flip?",
        main_figure="figure_s_20",
        videos=("video_running", "video_flipping", "video_maze"),
    ),
    Section(
        "ablation",
        "How far the small networks are from the thesis's",
        "figure_s_23 table_s_8 table_s_9 table_s_10",
        "These studies test the settings with which chapter 4 is run. They take hours, so the "
        "default call leaves them out, and each is a target of its own.",
        is_in_all=False,
    ),
]


def listed_settings(config: Config) -> dict[str, object]:
    """Each environment's settings, without those of the stages that it doesn't have."""
    listed: dict[str, object] = {}
    for name, environment in config.environments.items():
        unused = {"reference", "retests", "evaluate_together"}
        if not environment.tasks:
            unused.add("evaluation")
        if not environment.calibrate:
            unused.add("calibration")
        if not environment.measures_task_error:
            unused |= {"task_error", "task_transitions"}
        listed[name] = {key: value for key, value in environment if key not in unused}
    return listed


STUDY = Study(
    name="exploration",
    position=2,
    config={"environments": Environments, "ablation": AblationSettings, "thesis_settings": Variant},
    shared_sections={"all_environments": "environments"},
    stages=stages.STAGES,
    grid=grid.files,
    reference_grid=partial(grid.files, for_reference=True),
    grid_keys=["environments.<name>.explorers"],
    sections=SECTIONS,
    claim_scores=["ant_maze", "half_cheetah", "calibration"],
    listed_settings=listed_settings,
    is_in_thesis=True,
    targets={
        "videos": "Animations of the robots",
        "check_gpu": "Time one full-size rebuild of each explorer, and price the run on this card",
        "utility_sizes": "How large each utility is beside SAC's entropy term, at full size",
    },
    gpu_rates=gpu_rates.measured,
)
