"""A stage is one kind of computing job. Its rule takes its params and resources from here."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import ClassVar, Self

from lapex.pipeline import costs
from lapex.pipeline.call import Call
from lapex.pipeline.code_hash import Code, computing_code
from lapex.pipeline.runs import RunFile, read_seeds
from lapex.pipeline.selection import Selection
from lapex.support.rates import Rates
from lapex.support.registry import Entry
from lapex.support.specs import Spec, Stored


class Stage:
    """A subclass declares a stage, and an instance is the job that writes one file."""

    kind: ClassVar[str]
    """The name of the file that a job writes, without any step or suffix."""
    script: ClassVar[str]
    """The path of the rule's script in workflow/scripts."""
    is_shared: ClassVar[bool] = False
    """Whether the file belongs to no single run, and is planned when another job reads it."""
    is_in_all: ClassVar[bool] = True
    """Whether the default target makes the file."""

    def __init__(self, call: Call, file: RunFile) -> None:
        self.call, self.file = call, file

    @classmethod
    def from_wildcards(cls, call: Call, wildcards: Mapping[str, str]) -> Self:
        problem, explorer = wildcards.get("problem", ""), wildcards.get("explorer", "")
        stage = f"{cls.kind}_{step}" if (step := wildcards.get("step")) else cls.kind
        return cls(call, RunFile(call.scale, problem, explorer, wildcards["seeds"], stage))

    def spec(self) -> Spec:
        """Pick from the config all that the job's result depends on, and nothing else."""
        raise NotImplementedError

    def entries(self) -> Sequence[Entry | None]:
        """The methods, utilities, data and environments that the job loads from the registry."""
        return []

    def modules(self) -> Sequence[str]:
        """Any other modules or files that the job loads by name."""
        return []

    def sources(self) -> Sequence["Stage"]:
        """The jobs whose outputs this job reads."""
        return []

    def estimated_seconds(self, rates: Rates) -> float | None:
        """The time of the job's work from its spec, if the stage has a formula for that."""
        return None

    def uses_gpu(self) -> bool:
        """A job that asks for a GPU has to queue for it, so it asks only if it will use one."""
        return False

    def memory_mb(self) -> int:
        return 2000

    def priority(self) -> int:
        """Snakemake starts jobs of higher priority first. Tables and figures have 70."""
        return 40

    def is_selected(self, selection: Selection) -> bool:
        return selection.keeps(self.file)

    def checkpoint(self) -> str:
        """The path of the job's checkpoints, without their suffix."""
        path = self.file.path(self.call.scale)
        return path.replace("/runs/", "/checkpoints/").removesuffix(".npz")

    def settings(self) -> Stored:
        return self.spec().stored()

    def seeds(self) -> list[int]:
        return read_seeds(self.file.seeds)

    @cached_property
    def _code(self) -> Code:
        script = str(self.call.checkout / "workflow/scripts" / self.script)
        return computing_code((script, *self.modules()), tuple(filter(None, self.entries())))

    @cached_property
    def _all_sources(self) -> list["Stage"]:
        return [job for source in self.sources() for job in (source, *source._all_sources)]

    def code(self) -> str:
        """A digest of the script and of all the code that it runs."""
        return self._code.digest

    def inputs_code(self) -> list[str]:
        """The digests of the jobs whose outputs this job reads, directly or not."""
        return [job.code() for job in self._all_sources]

    def libraries(self) -> dict[str, str]:
        """The versions of the libraries with which this job and those jobs compute."""
        jobs = [self, *self._all_sources]
        return dict(sorted(pair for job in jobs for pair in job._code.libraries.items()))

    def recorded(self) -> costs.Recorded | None:
        """What one seed of this job took in the reference, if the reference has the job."""
        file = self.file
        return self.call.recorded_seconds.get((file.problem, file.explorer, file.stage))

    def working_seconds(self) -> float:
        """The reference's time if it ran this job's settings, and otherwise an estimate."""
        call, recorded = self.call, self.recorded()
        is_as_recorded = call.scale == "laptop" and not call.changed_sections
        if not (recorded and recorded.has_current_settings and is_as_recorded):
            estimate = self.estimated_seconds(call.gpu_rates if self.uses_gpu() else call.cpu_rates)
            if estimate is not None:
                return estimate
        if recorded is None or call.scale == "smoke":
            return 0
        return recorded.seconds * len(self.seeds())

    @cached_property
    def expected_seconds(self) -> int:
        return round(costs.START_SECONDS + self.working_seconds())
