"""The stages of `compare`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Self, cast

from lapex.estimators import cost
from lapex.pipeline.call import Call
from lapex.pipeline.runs import RunFile, name_seeds
from lapex.pipeline.stage import Stage
from lapex.studies.own_table.comparison import Comparison
from lapex.studies.own_table.specs import NetworkSpec, Part, SplitsSpec, TableSpec
from lapex.support.rates import Rates
from lapex.support.registry import METHODS, TABLE_BASELINES, Entry


class TableStage(Stage):
    """The file's stage is the job's `Part`."""

    @classmethod
    def from_wildcards(cls, call: Call, wildcards: Mapping[str, str]) -> Self:
        """Build the job. The number of each split also serves as that split's seed."""
        study: Comparison = call.user_study
        part = wildcards.get("part", "final").partition("_")[0]
        method = wildcards.get("method", "map")
        seeds = {"random": study.seeds, "gap": range(len(study.gaps)), "final": [0]}[part]
        return cls(call, RunFile(call.scale, study.name, method, name_seeds(seeds), part))

    @property
    def study(self) -> Comparison:
        return self.call.user_study

    def splits_spec(self) -> SplitsSpec:
        study, part = self.study, cast(Part, self.file.stage)
        spec = SplitsSpec(
            problem=study.name, method=self.file.method, table_digest=study.digest, part=part
        )
        if part == "final":
            return spec
        return spec.changed(
            splitting=study.splitting,
            splits=None if study.splitting == "random" else study.settings.splits,
            gaps=study.gaps if part == "gap" else (),
        )

    def memory_mb(self) -> int:
        return 3000 + 40 * len(self.study.table.targets) * self.study.inputs // 10**6


class PrepareTable(TableStage):
    script = "own_table/prepare_table.py"

    def spec(self) -> TableSpec:
        study = self.study
        return TableSpec(options=study.options, roles=study.roles, table_digest=study.digest)


class CrossValidate(TableStage):
    """Fits one network on each of some splits."""

    script = "own_table/cross_validate.py"

    def spec(self) -> NetworkSpec:
        estimator = self.study.estimator(self.file.method)
        return NetworkSpec(**dict(self.splits_spec()), estimator=estimator)

    def entries(self) -> list[Entry]:
        return [METHODS[self.file.method]]

    def sources(self) -> Sequence["TrainNetwork"]:
        if not self.study.shares_training(self.file.method):
            return []
        return [TrainNetwork(self.call, replace(self.file, explorer="map"))]

    def trainings(self) -> list[str]:
        """The path of the shared trainings, in a list that is empty if the method takes none."""
        name = self.study.file_of(self.file.stage)
        return [self.study.path(f"trainings/{name}.npz")] if self.sources() else []

    def estimated_seconds(self, rates: Rates) -> float:
        spec, study = self.spec(), self.study
        shape = len(study.table.targets), study.inputs, study.outputs
        whole = len(self.seeds()) * cost.fit_seconds(spec.estimator, spec.method, *shape, rates)
        return max(0, whole - sum(job.estimated_seconds(rates) for job in self.sources()))

    def priority(self) -> int:
        """The longest jobs start first."""
        return len(self.seeds())


class TrainNetwork(CrossValidate):
    """Trains the network that MAP and the Laplace methods share."""

    script = "own_table/train_network.py"

    def sources(self) -> Sequence["TrainNetwork"]:
        return []

    def priority(self) -> int:
        """Other jobs wait for this one."""
        return super().priority() + 1


class FitAllRows(CrossValidate):
    script = "own_table/fit_all_rows.py"


class CrossValidateBaseline(TableStage):
    script = "own_table/cross_validate_baseline.py"

    def spec(self) -> SplitsSpec:
        return self.splits_spec()

    def entries(self) -> list[Entry]:
        return [TABLE_BASELINES[self.file.method]]

    def estimated_seconds(self, rates: Rates) -> float:
        """The two slower baselines take about a second for each split and each thousand rows."""
        if self.file.method not in ("gaussian_process", "boosting"):
            return 0
        return len(self.seeds()) * max(1, len(self.study.table.targets) / 1000)

    def priority(self) -> int:
        """These short jobs come last, and fill the cores while the last networks finish."""
        return 0
