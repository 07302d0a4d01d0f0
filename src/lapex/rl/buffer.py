"""The buffer Φ of real transitions."""

import numpy as np
import torch
from torch import Tensor

from lapex.records import Arrays


class Buffer:
    saved = ("states", "actions", "next_states", "terminated", "size")

    def __init__(
        self, capacity: int, state_size: int, action_size: int, state_type: type = np.float32
    ) -> None:
        self.states: np.ndarray = np.zeros((capacity, state_size), state_type)
        self.actions = np.zeros((capacity, action_size), np.float32)
        self.next_states = np.zeros_like(self.states)
        self.terminated = np.zeros(capacity, bool)
        """Whether the environment ended the episode at that step. A time limit doesn't count."""
        self.size = 0

    @classmethod
    def from_arrays(cls, arrays: Arrays, steps: int | None = None) -> "Buffer":
        """The first `steps` transitions of a saved buffer."""
        buffer = cls(0, 0, 0)
        for name in cls.saved[:3]:
            setattr(buffer, name, arrays[name][:steps])
        buffer.size = len(buffer.states)
        buffer.terminated = arrays.get("terminated", np.zeros(buffer.size, bool))[:steps]
        return buffer

    def add(
        self,
        state: np.ndarray,
        action: np.ndarray,
        next_state: np.ndarray,
        terminated: bool = False,
    ) -> None:
        row = self.size
        self.states[row], self.actions[row], self.next_states[row] = state, action, next_state
        self.terminated[row] = terminated
        self.size += 1

    def arrays(self) -> Arrays:
        return {name: getattr(self, name)[: self.size] for name in self.saved[:3]}

    def tensors(self, device: torch.device) -> list[Tensor]:
        """Copies of the states, actions and next states."""
        return [torch.tensor(array, device=device) for array in self.arrays().values()]

    def terminations(self, device: torch.device) -> Tensor:
        return torch.tensor(self.terminated[: self.size], device=device)
