"""Short animations of the robots, drawn from the poses that their runs saved."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont

from lapex import records
from lapex.pipeline.inputs import Inputs
from lapex.records import Record
from lapex.report import style
from lapex.rl.environments import ant_maze
from lapex.rl.environments.half_cheetah import HalfCheetah
from lapex.studies.exploration import drawing, typical
from lapex.studies.exploration.figures import figure_4_6, figure_4_7

CHEETAH_SIZE, MAZE_SIZE, OVERSAMPLING = (360, 300), (240, 290), 2
STEP_MILLISECONDS = 50
"""The length of one step in both simulators, so the videos play in real time."""
ANT_STRIDE = 2
"""The maze's video has a frame for every second step, which halves its size."""


class Video(NamedTuple):
    title: str
    caption: str
    reads: Inputs


VIDEOS = {
    "video_running": Video(
        "Running",
        "The episode of running whose return is nearest to the median, for Figure 4.7's explorer.",
        figure_4_7.READS,
    ),
    "video_flipping": Video("Flipping", "The episode of Figure 4.7.", figure_4_7.READS),
    "video_maze": Video(
        "The ants' routes",
        "For each run of Figure 4.6, the episode that covered the most of the maze.",
        figure_4_6.READS,
    ),
}


@cache
def _font() -> ImageFont.FreeTypeFont:
    """The figures' typeface. Pillow's own lacks the accent of Rényi."""
    return ImageFont.truetype(findfont("DejaVu Sans"), 14 * OVERSAMPLING)


class Frame:
    """A picture of the world around `centre`, `span` metres wide."""

    def __init__(
        self, centre: tuple[float, float], span: float, size: tuple[int, int] = CHEETAH_SIZE
    ) -> None:
        self.size = OVERSAMPLING * np.array(size)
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
        self.pen.text((12, 8), text, style.INK, _font())
        return self.image.reduce(OVERSAMPLING)


def _cheetah(poses: np.ndarray, colour: str, scale: str) -> Iterator[Image.Image]:
    robot = drawing.build(HalfCheetah)
    for step, pose in enumerate(poses, 1):
        frame = Frame((pose[0], 1.1), span=3.6)
        for metre in range(round(pose[0]) - 3, round(pose[0]) + 4):  # stripes show the speed
            frame.box(metre, -0.25, 1, 0.5, "#e2e2e2" if metre % 2 else style.FAINT)
        for outline in drawing.outlines(robot, pose, drawing.SIDE):
            frame.polygon(outline, colour)
        yield frame.finish(f"Scale: {scale}. Step {step}, {pose[0]:z.1f} m")


def _ant(run: Record, role: str) -> Iterator[Image.Image]:
    robot, poses = drawing.build(ant_maze.AntMaze), run["poses"].astype(float)
    heading = "\n".join([role, *style.name_of(run).split(" · ")])
    for step in range(1, len(poses) + 1, ANT_STRIDE):
        frame = Frame((2, 2.8), span=7, size=MAZE_SIZE)
        for x, y in ant_maze.WALLS:
            frame.box(x, y, ant_maze.BLOCK, ant_maze.BLOCK, "#e2e2e2")
        frame.pen.line(frame.pixels(poses[:step, :2]), style.ACCENT, OVERSAMPLING)
        for outline in drawing.outlines(robot, poses[step - 1], drawing.TOP):
            frame.polygon(outline, style.colour(run.header["method"]))
        yield frame.finish(f"{heading}, scale: {run.header['scale']}")


def _side_by_side(pictures: Sequence[Image.Image]) -> Image.Image:
    return Image.fromarray(np.hstack([np.asarray(picture) for picture in pictures]))


def _frames(subject: str, runs: list[Record]) -> list[Image.Image]:
    if subject == "maze":
        ants = [_ant(run, role) for role, run in typical.maze_runs(runs).items()]
        return [_side_by_side(pictures) for pictures in zip(*ants, strict=False)]
    if run := typical.median_episode(runs, subject):
        poses, colour = run[f"poses_{subject}"].astype(float), style.colour(run.header["method"])
        return list(_cheetah(poses, colour, run.header["scale"]))
    return []


def write(path: records.PathLike, stem: str, runs: list[Record]) -> None:
    subject = stem.removeprefix("video_")
    pictures = _frames(subject, runs) or [Frame((0, 0), 1).finish("Not run")]
    first, *others = (picture.quantize(32, Image.Quantize.FASTOCTREE) for picture in pictures)
    duration = STEP_MILLISECONDS * (ANT_STRIDE if subject == "maze" else 1)
    with records.atomically(path) as scratch:
        first.save(scratch, save_all=True, append_images=others, duration=duration, loop=0)
