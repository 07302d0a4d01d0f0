"""A stage is one kind of computing job. Rules and the cost estimate ask its declaration."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

from lapex.pipeline.call import Call
from lapex.pipeline.code_hash import run_hash
from lapex.pipeline.costs import Rates
from lapex.pipeline.runs import RunFile, read_seeds
from lapex.pipeline.selection import Selection
from lapex.registry import Entry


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

    def settings(self) -> dict[str, Any]:
        """The job's slice of the config: all that its result depends on, and nothing else.

        The job reruns when its slice changes. The slice is also stored in the job's output, where
        it shows which runs may be averaged.
        """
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

    def seconds(self, rates: Rates) -> float:
        """An estimate of the job's time."""
        return 1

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

    def seeds(self) -> list[int]:
        return read_seeds(self.file.seeds)

    def code(self) -> str:
        """A digest of the script and of all the code that it runs."""
        script = str(self.call.checkout / "workflow/scripts" / self.script)
        return run_hash((script, *self.modules()), tuple(filter(None, self.entries())))

    def inputs_code(self) -> list[str]:
        """The digests of the jobs whose outputs this job reads, directly or not."""
        return [code for job in self.sources() for code in (job.code(), *job.inputs_code())]

    def expected_seconds(self) -> int:
        return round(self.seconds(self.call.gpu_rates if self.uses_gpu() else self.call.cpu_rates))
