import numpy as np
from matplotlib.figure import Figure

from lapex.pipeline.inputs import no_runs
from lapex.records import Record
from lapex.report import style
from lapex.rl.environments import mountain_car
from lapex.rl.environments.ant_maze import AntMaze
from lapex.rl.environments.half_cheetah import HalfCheetah
from lapex.studies.exploration import drawing

TITLE = "The environments"
CAPTION = (
    "The car is too weak to drive straight up to the flag, and must swing back and forth. The "
    "cheetah learns to run and to flip. The ant, seen from above, starts at one end of a U-shaped "
    "maze."
)
READS = no_runs
BODY = "#4d5866"


def draw(runs: list[Record]) -> Figure:
    figure, ((car, cheetah, ant),) = style.subplots(1, 3, height=2.1)

    def height(position: np.ndarray | float) -> np.ndarray:
        return np.sin(3 * np.asarray(position))

    track, flag, valley = np.linspace(*mountain_car.BOX[0], 200), mountain_car.FLAG, -np.pi / 6
    car.fill_between(track, -1.3, height(track), color="#e2e2e2", linewidth=0)
    style.line(car, track, height(track), "track")
    car.plot([flag, flag], height(flag) + np.array([0, 0.45]), color=style.INK)
    pennant = [flag, flag + 0.15, flag], height(flag) + np.array([0.45, 0.35, 0.25])
    car.fill(*pennant, color=style.ACCENT)
    car.fill(valley + 0.1 * np.array([-1, 1, 1, -1]), [-0.9, -0.9, -0.72, -0.72], color=BODY)
    car.plot(valley + np.array([-0.06, 0.06]), [-0.91, -0.91], "o", ms=4.5, color=style.INK)
    car.set_axis_off()

    robot = drawing.build(HalfCheetah)
    drawing.draw_robot(cheetah, robot, robot.pose, drawing.SIDE, BODY)
    drawing.draw_ground(cheetah, centre=0, half_width=0.9, top=1.5)

    robot = drawing.build(AntMaze)
    drawing.draw_maze(ant)
    drawing.draw_robot(ant, robot, robot.pose, drawing.TOP, BODY)

    titles = "(a) MountainCar", "(b) HalfCheetah", "(c) AntMaze"
    for axes, title in zip((car, cheetah, ant), titles, strict=True):
        axes.set_anchor("N")
        axes.set_title(title)
    return figure
