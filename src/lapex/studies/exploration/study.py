"""Declares the exploration study and its runs."""

from functools import partial

from lapex.pipeline.study import Study
from lapex.studies.exploration import gpu_rates, grid, stages
from lapex.studies.exploration.sections import SECTIONS
from lapex.studies.exploration.settings import AblationSettings, Environments, Variant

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
    is_in_thesis=True,
    targets={
        "videos": "Animations of the robots",
        "check_gpu": "Time one full-size rebuild of each explorer, and price the run on this card",
        "utility_sizes": "How large each utility is beside SAC's entropy term, at full size",
    },
    gpu_rates=gpu_rates.measured,
)
