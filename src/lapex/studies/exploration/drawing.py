"""Draws the robots and the maze from MuJoCo's kinematics, with no display or OpenGL."""

from collections.abc import Iterator

import mujoco
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Polygon, Rectangle

from lapex.report import style
from lapex.rl.environments import ant_maze
from lapex.rl.environments.robot import Robot
from lapex.rl.settings import SimulatorSettings

SIDE, TOP = (0, 2), (0, 1)
"""The two world axes onto which each view projects."""


def build(robot: type[Robot]) -> Robot:
    return robot(SimulatorSettings(episode_steps=1, observation_noise=0), seed=0)


def outlines(robot: Robot, pose: np.ndarray, view: tuple[int, int]) -> Iterator[np.ndarray]:
    """Each limb as a polygon (points, 2). Limbs are capsules, and the ant's torso a sphere."""
    model, data = robot.simulator.model, robot.simulator.data
    data.qpos[:] = pose
    mujoco.mj_kinematics(model, data)
    for geom in np.flatnonzero(model.geom_bodyid)[::-1]:
        radius, half_length = model.geom_size[geom, :2]
        half = half_length * data.geom_xmat[geom].reshape(3, 3)[list(view), 2]
        angles = np.arctan2(half[1], half[0]) + np.linspace(-np.pi / 2, np.pi / 2, 12)
        cap = half + radius * np.stack([np.cos(angles), np.sin(angles)], 1)
        yield data.geom_xpos[geom, list(view)] + np.concatenate([cap, -cap])


def draw_robot(
    axes: Axes, robot: Robot, pose: np.ndarray, view: tuple[int, int], colour: str
) -> None:
    for limb, outline in enumerate(outlines(robot, pose, view)):
        axes.add_patch(Polygon(outline, fc=colour, ec="white", linewidth=0.4, gid=f"limb {limb}"))


def draw_ground(axes: Axes, centre: float, half_width: float, top: float) -> None:
    axes.axhspan(-0.08, 0, color=style.FAINT, linewidth=0)
    axes.set(xlim=(centre - half_width, centre + half_width), ylim=(-0.08, top), aspect="equal")
    axes.set_axis_off()


def draw_maze(axes: Axes) -> None:
    side = ant_maze.BLOCK
    for x, y in ant_maze.WALLS:
        axes.add_patch(Rectangle((x - side / 2, y - side / 2), side, side, color="#e2e2e2"))
    axes.set(xlim=(-1.4, 5.4), ylim=(-1.4, 5.4), aspect="equal")
    axes.set_axis_off()
