"""Declares the benchmark and its one stage."""

from typing import Any

from lapex.pipeline.call import Call
from lapex.pipeline.inputs import largest_scale, runs_of
from lapex.pipeline.runs import RunFile
from lapex.pipeline.selection import Selection
from lapex.pipeline.stage import Stage
from lapex.pipeline.study import Study
from lapex.registry import ENVIRONMENTS, METHODS, UTILITIES, Entry
from lapex.studies.benchmark.settings import OWN_KEYS, BenchmarkSettings

READS = largest_scale(runs_of(["benchmark"], "benchmark"))
"""The runs that the benchmark's table reads."""


class MeasureSpeed(Stage):
    kind, script = "benchmark", "benchmark/measure_speed.py"
    is_in_all = False

    def settings(self) -> dict[str, Any]:
        names = {"problem": "benchmark", "method": self.file.method, "utility": ""}
        unread = {
            key for name, keys in OWN_KEYS.items() if name != self.file.method for key in keys
        }
        return names | self.call.config.benchmark.model_dump(mode="json", exclude=unread)

    def explorations(self) -> dict[str, Any]:
        """The settings of MAX on HalfCheetah, at the benchmark's scale and at the laptop's."""
        names = {"problem": "half_cheetah", "method": "ensemble", "utility": "renyi"}
        scales = {"large": self.call.config.benchmark.policy_scale, "small": "laptop"}
        found = {}
        for size, scale in scales.items():
            cheetah = self.call.load_config(scale).environments["half_cheetah"]
            found[size] = names | cheetah.exploration.used_by("ensemble", "renyi")
            found[size]["simulator"] = cheetah.simulator.model_dump()
        return found

    def entries(self) -> list[Entry]:
        return [METHODS["ensemble"], UTILITIES["renyi"], ENVIRONMENTS["half_cheetah"]]

    def modules(self) -> list[str]:
        return [f"lapex.studies.benchmark.{self.file.method}"]

    def is_selected(self, selection: Selection) -> bool:
        return True


def grid(call: Call, selection: Selection) -> list[RunFile]:
    names = "laplace", "loops", "modules", "wrapping", "reading", *["gpu"] * call.has_gpu
    return [RunFile(call.scale, "benchmark", name, "seed_0", "benchmark") for name in names]


STUDY = Study(
    name="benchmark",
    position=4,
    config={"benchmark": BenchmarkSettings},
    stages=[MeasureSpeed],
    grid=grid,
)
