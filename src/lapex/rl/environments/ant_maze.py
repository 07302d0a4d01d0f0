"""Gymnasium's ant in the U-shaped maze of MAX (Shyam et al. 2019). Episodes never end early.

The state is all 15 positions, the 14 velocities, and the step's mean x and y velocity.
"""

from collections.abc import Mapping
from importlib.resources import files
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from xml.etree import ElementTree

import gymnasium
import numpy as np

from lapex.rl.environments.robot import Robot

BLOCK, CELL, WALL_HEIGHT = 2.0, 0.5, 6.0
CORRIDOR = ((0, 0), (0, 2), (0, 4), (2, 4), (4, 4), (4, 2), (4, 0))
"""The centres of the open blocks, in order from the start to the end of the corridor."""
WALLS = tuple(centre for centre in product(range(-2, 7, 2), repeat=2) if centre not in CORRIDOR)

_PER_SIDE = round(BLOCK / CELL)


class AntMaze(Robot):
    state_size, action_size, cells = 31, 8, len(CORRIDOR) * _PER_SIDE**2

    def make_simulator(self) -> Any:
        ant = files("gymnasium") / "envs/mujoco/assets/ant.xml"
        model = ElementTree.fromstring(ant.read_text())
        (world,) = model.findall("worldbody")
        for x, y in WALLS:
            ElementTree.SubElement(
                world,
                "geom",
                type="box",
                pos=f"{x} {y} {WALL_HEIGHT / 2}",
                size=f"{BLOCK / 2} {BLOCK / 2} {WALL_HEIGHT / 2}",
                conaffinity="1",
            )
        with TemporaryDirectory() as folder:
            path = Path(folder, "ant_maze.xml")
            path.write_bytes(ElementTree.tostring(model))
            options = {"xml_file": str(path), "terminate_when_unhealthy": False}
            return gymnasium.make("Ant-v5", None, None, **options).unwrapped

    def observe(self, info: Mapping[str, Any]) -> np.ndarray:
        # The first two positions are the torso's. Gymnasium computes its mean velocity from a
        # derived quantity that a restored state lacks, so the velocity is computed here.
        data = self.simulator.data
        moved = data.qpos[:2] - self._before if self.elapsed else np.zeros(2)
        return np.concatenate([data.qpos, data.qvel, moved / self.simulator.dt])

    def step(self, action: np.ndarray) -> tuple[np.ndarray, bool]:
        self._before = self.position
        return super().step(action)

    @staticmethod
    def cell_of(positions: np.ndarray) -> np.ndarray:
        cells = np.full(len(positions), -1)
        for block, centre in enumerate(CORRIDOR):
            index = np.floor((positions - centre + BLOCK / 2) / CELL).astype(int)
            inside = ((index >= 0) & (index < _PER_SIDE)).all(1)
            cells[inside] = (block * _PER_SIDE + index[inside, 0]) * _PER_SIDE + index[inside, 1]
        return cells
