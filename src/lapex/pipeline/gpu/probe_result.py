"""The probe's findings about the CUDA devices, and the errors and notices that they lead to.

This module doesn't import torch.
"""

import json
import re
from dataclasses import dataclass, field
from typing import Self

from lapex.support.errors import LapexError

ON_THE_CPU = "Or pass --resources gpu=0, which runs the laptop scale on the CPU."
OTHER_TORCH = (
    "install a torch that is built for an older CUDA into .venv, as docs/reproducing.md describes"
)


@dataclass
class Card:
    name: str
    capability: list[int]
    free_gb: float = 0.0
    total_gb: float = 0.0
    error: str = ""
    """The error that a small matrix product raised on this card, if any."""


@dataclass
class ProbeResult:
    torch: str
    torch_cuda: str | None
    """The version of CUDA that torch is built for."""
    driver_cuda: str | None
    """The latest version of CUDA that the driver supports."""
    start_error: str = ""
    architectures: list[str] = field(default_factory=list)
    cards: list[Card] = field(default_factory=list)
    graph_error: str = ""
    missing_for_compiling: str = ""

    @classmethod
    def from_json(cls, text: str) -> Self:
        values = json.loads(text)
        return cls(**values | {"cards": [Card(**card) for card in values["cards"]]})

    def refuse_if_unusable(self, jobs_at_once: int, gb_per_job: float) -> None:
        """Raise an error with the cause and the remedy, if the jobs can't run on these devices."""
        if fault := self._fault() or self._lack_of_memory(jobs_at_once, gb_per_job):
            raise LapexError(f"{fault} {ON_THE_CPU}")

    def _fault(self) -> str:
        if not self.torch_cuda:
            return f"torch {self.torch} is built without CUDA. Install a build that has it."
        if not self.driver_cuda:
            return "This job was given a GPU, and there is no NVIDIA driver here. Install one."
        if self.start_error and _major(self.driver_cuda) < _major(self.torch_cuda):
            return (
                f"The driver supports CUDA {self.driver_cuda}, and torch {self.torch} needs CUDA "
                f"{_major(self.torch_cuda)}. Update the driver, or {OTHER_TORCH}."
            )
        if self.start_error:
            return f"torch can't start CUDA ({self.start_error}). Check the driver with nvidia-smi."
        return next((self._fault_of(card) for card in self.cards if card.error), "")

    def _fault_of(self, card: Card) -> str:
        numbers = [int(re.sub(r"\D", "", name)) for name in self.architectures]
        oldest = divmod(min(numbers, default=0), 10)
        if tuple(card.capability) < oldest:
            return (
                f"The {card.name} has compute capability {card.capability[0]}.{card.capability[1]}"
                f", and torch {self.torch} needs {oldest[0]}.{oldest[1]} or more. Choose a newer "
                f"card with CUDA_VISIBLE_DEVICES, or {OTHER_TORCH}."
            )
        return (
            f"The {card.name} fails on a small matrix product ({card.error}). Stop whatever else "
            "is using it, or choose another card with CUDA_VISIBLE_DEVICES."
        )

    def _lack_of_memory(self, jobs_at_once: int, gb_per_job: float) -> str:
        for index, card in enumerate(self.cards):
            jobs = len(range(index, jobs_at_once, len(self.cards)))  # jobs take cards in turn
            if card.free_gb < jobs * gb_per_job:
                remedy = "Stop whatever else is using it, or "
                if card.free_gb >= gb_per_job:
                    remedy += "lower --resources gpu="
                else:
                    remedy += "choose another card with CUDA_VISIBLE_DEVICES"
                needing = "a job needs" if jobs == 1 else f"{jobs} jobs at once need"
                return (
                    f"The {card.name} has {card.free_gb:.1f} GB free, and {needing} about "
                    f"{jobs * gb_per_job:.1f} GB. {remedy}."
                )
        return ""

    def description(self, driver: str | None) -> str:
        cards = "; ".join(
            f"{card.name}, with {card.free_gb:.1f} of {card.total_gb:.1f} GB free"
            for card in self.cards
        )
        version = f"is version {driver} and " if driver else ""
        return f"GPU: {cards}. The driver {version}supports CUDA {self.driver_cuda}."

    def notices(self, cuda_graphs: bool, compiles: bool) -> list[str]:
        """A message for each requested acceleration that doesn't work on this machine."""
        found = []
        if cuda_graphs and self.graph_error:
            found.append(
                f"CUDA graphs don't work here ({self.graph_error}). The jobs run without them, "
                "which may take several times as long as announced."
            )
        if compiles and self.missing_for_compiling:
            found.append(
                f"torch.compile needs {self.missing_for_compiling}, which this machine lacks. The "
                "Rényi utility runs without it, which is a little slower."
            )
        return found


def _major(version: str) -> int:
    return int(version.partition(".")[0])
