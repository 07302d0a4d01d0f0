import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lapex.pipeline.inputs import one_explorer, runs_of
from lapex.records import Record
from lapex.report import style
from lapex.rl.environments.half_cheetah import HalfCheetah
from lapex.studies.exploration import drawing, typical

TITLE = "A typical episode of flipping"
CAPTION = (
    "Above are the turns that the cheetah has made during an episode, with a thin line for each "
    "seed. The thick line is the episode whose return is nearest to the median. Below are frames "
    "of that episode's middle turn, which is shaded above."
)
READS = one_explorer(
    runs_of(["half_cheetah"], "evaluation"), "laplace_subnet_mc-entropy", last_step=True
)
ROWS, COLUMNS = 2, 4


def _turns(run: Record) -> np.ndarray:
    pitch = run["poses_flipping"][:, 2]
    return (pitch - pitch[0]) / (2 * np.pi)


def middle_turn(turns: np.ndarray) -> tuple[int, int]:
    """The first and the last step of the middle whole turn, or of the episode if it has none."""
    if (whole := int(turns.max())) < 1:
        return 0, len(turns) - 1
    before = (whole - 1) // 2
    return int(np.argmax(turns >= before)), int(np.argmax(turns >= before + 1))


def draw(runs: list[Record]) -> Figure:
    run = typical.median_episode(runs, "flipping")
    if run is None:
        raise style.NothingToDraw("No flipping policy was evaluated")
    poses, colour = run["poses_flipping"], style.colour(run.header["method"])
    frames = np.linspace(*middle_turn(_turns(run)), ROWS * COLUMNS).round().astype(int)

    figure = Figure((style.WIDTH, 5), layout="constrained")
    layout = figure.add_gridspec(1 + ROWS, COLUMNS)
    curves = figure.add_subplot(layout[0, :])
    _draw_turns(curves, runs, run)
    curves.axvspan(frames[0] + 1, frames[-1] + 1, color="#f0f0f0", linewidth=0, zorder=0)

    robot = drawing.build(HalfCheetah)
    for place, frame in enumerate(frames):
        axes = figure.add_subplot(layout[1 + place // COLUMNS, place % COLUMNS])
        drawing.draw_robot(axes, robot, poses[frame], drawing.SIDE, colour)
        drawing.draw_ground(axes, poses[frame, 0], 1.1, top=poses[frames, 1].max() + 1.8)
        axes.set_title(f"Step {frame + 1}", fontsize=9, pad=0)
    return figure


def _draw_turns(axes: Axes, runs: list[Record], shown: Record) -> None:
    colour = style.colour(shown.header["method"])
    for run in (run for run in runs if "poses_flipping" in run.arrays):
        turns = _turns(run)
        width, alpha = (2.2, 1) if run is shown else (0.6, 0.5)
        steps = np.arange(1, len(turns) + 1)
        name = f"seed {run.header['seeds'][0]}"
        axes.plot(steps, turns, color=colour, linewidth=width, alpha=alpha, gid=name)
    title = f"{style.name_of(shown)}, after {shown.header['step']:,} steps"
    axes.set(title=title, xlabel="Step of the episode", ylabel="Turns")
