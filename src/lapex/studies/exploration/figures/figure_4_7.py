import numpy as np
from matplotlib.figure import Figure

from lapex.pipeline.inputs import one_explorer, runs_of
from lapex.records import Record
from lapex.report import style
from lapex.rl.environments.half_cheetah import HalfCheetah
from lapex.studies.exploration import drawing

TITLE = "A flip"
CAPTION = (
    "The first evaluation episode of a flipping policy, up to its first whole turn, or to its end "
    "if it makes none. Look at the number of turns above each frame."
)
READS = one_explorer(
    runs_of(["half_cheetah"], "evaluation"), "laplace_subnet_mc-entropy", last_step=True
)
FRAMES = 10


def draw(runs: list[Record]) -> Figure:
    run = next((run for run in runs if "poses_flipping" in run.arrays), None)
    if run is None:
        raise style.NothingToDraw("No flipping policy was evaluated")
    poses = run["poses_flipping"]
    turns = (poses[:, 2] - poses[0, 2]) / (2 * np.pi)
    last = np.argmax(turns >= 1) or len(poses) - 1  # the first whole turn, or the whole episode
    frames = np.linspace(0, last, FRAMES).round().astype(int)
    robot, colour = drawing.build(HalfCheetah), style.colour(run.header["method"])
    figure, grid = style.subplots(2, FRAMES // 2, height=2.2)
    for axes, frame in zip(grid.flat, frames, strict=True):
        drawing.draw_robot(axes, robot, poses[frame], drawing.SIDE, colour)
        drawing.draw_ground(axes, poses[frame, 0], 1.1, top=poses[frames, 1].max() + 1.6)
        axes.set_title(f"Step {frame + 1}: {turns[frame]:z.2f} turns", fontsize=9)
    seed, step = run.header["seeds"][0], run.header["step"]
    figure.suptitle(f"{style.name_of(run)}, seed {seed}, after {step:,} steps", fontsize=11)
    return figure
