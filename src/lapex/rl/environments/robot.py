"""The base class of the MuJoCo environments."""

import logging

import mujoco
import numpy as np

from lapex.rl.environments.base import Environment
from lapex.support.errors import Diverged

EVERYTHING = mujoco.mjtState.mjSTATE_INTEGRATION
"""Includes the solver's warm start, without which restored contacts differ in the last bits."""
UNSTABLE = [getattr(mujoco.mjtWarning, f"mjWARN_BAD{name}") for name in ("QPOS", "QVEL", "QACC")]

# Otherwise MuJoCo prints its warnings, and writes MUJOCO_LOG.TXT into the working folder. One
# of them says that `settotalmass` will be removed, which is why pyproject.toml caps MuJoCo.
if mujoco.get_mju_user_warning() is None:
    mujoco.set_mju_user_warning(logging.getLogger(__name__).debug)


def check_stable(simulator: object) -> None:
    """MuJoCo resets itself after an unstable step, which would look like a real transition."""
    data = getattr(simulator, "data", None)
    if isinstance(data, mujoco.MjData) and any(data.warning[kind].number for kind in UNSTABLE):
        raise Diverged("The MuJoCo simulation became unstable.")


class Robot(Environment):
    @property
    def physics(self) -> np.ndarray:
        values = np.empty(mujoco.mj_stateSize(self.simulator.model, EVERYTHING))
        mujoco.mj_getState(self.simulator.model, self.simulator.data, values, EVERYTHING)
        return values

    @physics.setter
    def physics(self, values: np.ndarray) -> None:
        mujoco.mj_setState(self.simulator.model, self.simulator.data, values, EVERYTHING)

    @property
    def pose(self) -> np.ndarray:
        return self.simulator.data.qpos.copy()

    def step(self, action: np.ndarray) -> tuple[np.ndarray, bool]:
        result = super().step(action)
        check_stable(self.simulator)
        return result
