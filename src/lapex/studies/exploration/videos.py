"""Short animations of the robots, drawn from the poses that their runs saved."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from lapex import records
from lapex.pipeline.inputs import Inputs
from lapex.records import Record
from lapex.report import style
from lapex.rl.environments import ant_maze
from lapex.rl.environments.half_cheetah import HalfCheetah
from lapex.studies.exploration import drawing
from lapex.studies.exploration.figures import figure_4_6, figure_4_7

WIDTH, HEIGHT, OVERSAMPLING = 360, 300, 2
FRAME_MILLISECONDS = 50
"""The length of one step in both simulators, so the videos play in real time."""


class Video(NamedTuple):
    title: str
    caption: str
    reads: Inputs


VIDEOS = {
    "video_running": Video(
        "Running",
        "The first evaluation episode of a running policy, at the last checkpoint.",
        figure_4_7.READS,
    ),
    "video_flipping": Video(
        "Flipping",
        "The first evaluation episode of a flipping policy, at the last checkpoint.",
        figure_4_7.READS,
    ),
    "video_maze": Video(
        "The ant's route",
        "The exploration episode of the first seed that covered the most cells.",
        figure_4_6.READS,
    ),
}


class Frame:
    """A picture of the world around `centre`, `span` metres wide."""

    def __init__(self, centre: tuple[float, float], span: float) -> None:
        self.size = OVERSAMPLING * np.array([WIDTH, HEIGHT])
        self.image = Image.new("RGB", tuple(self.size), "white")
        self.pen, self.centre, self.zoom = ImageDraw.Draw(self.image), centre, self.size[0] / span

    def pixels(self, points: np.ndarray) -> list[float]:
        return ((points - self.centre) * [self.zoom, -self.zoom] + self.size / 2).ravel().tolist()

    def polygon(self, points: np.ndarray, colour: str) -> None:
        self.pen.polygon(self.pixels(points), colour)

    def box(self, x: float, y: float, width: float, height: float, colour: str) -> None:
        corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * [width / 2, height / 2]
        self.polygon(corners + np.array([x, y]), colour)

    def finish(self, text: str) -> Image.Image:
        self.pen.text((12, 8), text, style.INK, ImageFont.load_default(12 * OVERSAMPLING))
        return self.image.reduce(OVERSAMPLING).quantize(16, Image.Quantize.FASTOCTREE)


def _cheetah(poses: np.ndarray, colour: str, scale: str) -> Iterator[Image.Image]:
    robot = drawing.build(HalfCheetah)
    for step, pose in enumerate(poses, 1):
        frame = Frame((pose[0], 1.1), span=3.6)
        for metre in range(round(pose[0]) - 3, round(pose[0]) + 4):  # stripes show the speed
            frame.box(metre, -0.25, 1, 0.5, "#e2e2e2" if metre % 2 else style.FAINT)
        for outline in drawing.outlines(robot, pose, drawing.SIDE):
            frame.polygon(outline, colour)
        yield frame.finish(f"Scale: {scale}. Step {step}, {pose[0]:z.1f} m")


def _ant(poses: np.ndarray, colour: str, scale: str) -> Iterator[Image.Image]:
    robot = drawing.build(ant_maze.AntMaze)
    for step, pose in enumerate(poses, 1):
        frame = Frame((2, 2.3), span=8.8)
        for x, y in ant_maze.WALLS:
            frame.box(x, y, ant_maze.BLOCK, ant_maze.BLOCK, "#e2e2e2")
        frame.pen.line(frame.pixels(poses[:step, :2]), style.ACCENT, OVERSAMPLING)
        for outline in drawing.outlines(robot, pose, drawing.TOP):
            frame.polygon(outline, colour)
        yield frame.finish(f"Scale: {scale}. Step {step}")


def write(path: records.PathLike, stem: str, runs: list[Record]) -> None:
    """Animate the first of the runs that has the poses."""
    subject = stem.removeprefix("video_")
    key, frames_of = ("poses", _ant) if subject == "maze" else (f"poses_{subject}", _cheetah)
    frames = [Frame((0, 0), 1).finish("Not run")]
    if run := next((run for run in runs if key in run.arrays), None):
        colour = style.colour(run.header["method"])
        frames = list(frames_of(run[key].astype(float), colour, run.header["scale"]))
    with records.atomically(path) as scratch:
        frames[0].save(
            scratch, save_all=True, append_images=frames[1:], duration=FRAME_MILLISECONDS, loop=0
        )
