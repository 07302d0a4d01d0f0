"""Declares the benchmark and its one stage."""

from contextlib import suppress
from pathlib import Path

from lapex import records
from lapex.pipeline.call import Call
from lapex.pipeline.inputs import largest_scale, runs_of
from lapex.pipeline.provenance import digest
from lapex.pipeline.runs import REFERENCE, RunFile
from lapex.pipeline.selection import Selection
from lapex.pipeline.stage import Stage
from lapex.pipeline.study import Study
from lapex.rl.specs import EnvironmentSpec, exploration_spec
from lapex.studies.benchmark.sections import SECTIONS
from lapex.studies.benchmark.settings import OWN_KEYS, BenchmarkSettings
from lapex.studies.benchmark.specs import BenchmarkSpec
from lapex.support.errors import Damaged
from lapex.support.rates import Rates
from lapex.support.registry import ENVIRONMENTS, METHODS, UTILITIES, Entry
from lapex.support.specs import Stored

READS = largest_scale(runs_of(["benchmark"], "benchmark"))
"""The runs that the benchmark's table reads."""


class MeasureSpeed(Stage):
    kind, script = "benchmark", "benchmark/measure_speed.py"
    is_in_all = False

    def spec(self) -> BenchmarkSpec:
        """What only the other benchmarks read keeps its default."""
        method = self.file.method
        unread = {key for name, keys in OWN_KEYS.items() if name != method for key in keys}
        sizes = self.call.config.benchmark.model_dump(exclude=unread)
        return BenchmarkSpec(problem="benchmark", method=method, **sizes)

    def explorations(self) -> list[Stored]:
        """The fields of `Explorations`, for the rule's params."""
        found = []
        for scale in (self.call.config.benchmark.policy_scale, "laptop"):
            cheetah = self.call.load_config(scale).environments["half_cheetah"]
            place = EnvironmentSpec(
                problem="half_cheetah", method="ensemble", simulator=cheetah.simulator
            )
            found.append(exploration_spec(place, "renyi", cheetah.exploration).stored())
        return found

    def code(self) -> str:
        """The explorations are what it times, so they count as its code."""
        return digest([super().code(), self.explorations()])

    def entries(self) -> list[Entry]:
        return [METHODS["ensemble"], UTILITIES["renyi"], ENVIRONMENTS["half_cheetah"]]

    def modules(self) -> list[str]:
        return [f"lapex.studies.benchmark.{self.file.method}"]

    def is_selected(self, selection: Selection) -> bool:
        return True


def grid(call: Call, selection: Selection) -> list[RunFile]:
    names = ["laplace", "loops", "modules", "wrapping", "reading"]
    if call.has_gpu:
        names.append("gpu")
    return [RunFile(call.scale, "benchmark", name, "seed_0", "benchmark") for name in names]


def cpu_rates(checkout: Path) -> Rates | None:
    """The rates of one core, from the user's benchmark or else from the committed one."""
    loops = RunFile("laptop", "benchmark", "loops", "seed_0", "benchmark")
    own = [Path(loops.path(scale)) for scale in ("laptop", "thesis")]
    for path in [*own, checkout / loops.path(REFERENCE)]:
        with suppress(FileNotFoundError, Damaged):
            header = records.read_header(path)
            source = f"the rates that `benchmark` measured on {header['hardware']['cpu']}"
            return Rates(**header["rates"], source=source)
    return None


STUDY = Study(
    name="benchmark",
    position=3,
    config={"benchmark": BenchmarkSettings},
    stages=[MeasureSpeed],
    grid=grid,
    sections=SECTIONS,
    timings=READS,
    targets={"benchmark": "Speed measurements. They need the `benchmark` extra"},
    cpu_rates=cpu_rates,
)
