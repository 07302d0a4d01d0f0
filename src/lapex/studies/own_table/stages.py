"""The stages of `compare` that fit a method."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

from lapex.pipeline import costs
from lapex.pipeline.call import Call
from lapex.pipeline.runs import RunFile, name_seeds
from lapex.pipeline.stage import Stage
from lapex.registry import METHODS, TABLE_BASELINES, Entry
from lapex.studies.own_table.comparison import Comparison


class CrossValidate(Stage):
    """Fits one network. `file.stage` is `random` for the main splits, `gap`, or `final`."""

    script = "own_table/cross_validate.py"

    @classmethod
    def from_wildcards(cls, call: Call, wildcards: Mapping[str, str]) -> Self:
        """Build the job. The number of each split also serves as that split's seed."""
        study: Comparison = call.user_study
        part = wildcards.get("part", "final")
        seeds = name_seeds(
            {"random": study.seeds, "gap": range(len(study.gaps)), "final": [0]}[part]
        )
        return cls(
            call, RunFile(call.scale, study.name, wildcards.get("method", "map"), seeds, part)
        )

    @property
    def study(self) -> Comparison:
        return self.call.user_study

    def settings(self) -> dict[str, Any]:
        method, part = self.file.method, self.file.stage
        names = {"problem": self.study.name, "method": method, "utility": "", "part": part}
        study = self.study
        splits: dict[str, Any] = {
            "splitting": study.splitting,
            "gaps": study.gaps if part == "gap" else [],
        }
        # A random split is the same whatever the number of splits.
        splits["splits"] = None if study.splitting == "random" else study.settings.splits
        return names | {"estimator": self.estimator()} | (splits if part != "final" else {})

    def estimator(self) -> dict[str, Any]:
        return self.study.estimator(self.file.method)

    def entries(self) -> list[Entry]:
        return [METHODS[self.file.method]]

    def sources(self) -> Sequence["TrainNetwork"]:
        if not self.study.shares_training(self.file.method):
            return []
        return [TrainNetwork(self.call, replace(self.file, explorer="map"))]

    def trainings(self) -> list[str]:
        """The path of the shared trainings, in a list that is empty if the method takes none."""
        return [self.study.path(f"trainings/{job.file.stage}.npz") for job in self.sources()]

    def seconds(self, rates: costs.Rates) -> float:
        shape = len(self.study.table.targets), self.study.inputs, self.study.outputs
        whole = costs.regression_seconds(self.settings(), len(self.seeds()), shape, rates)
        return max(3, whole - sum(job.seconds(rates) for job in self.sources()))

    def memory_mb(self) -> int:
        return 3000 + 40 * len(self.study.table.targets) * self.study.inputs // 10**6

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


class CrossValidateBaseline(CrossValidate):
    script = "own_table/cross_validate_baseline.py"

    def estimator(self) -> dict[str, Any]:
        return {}

    def entries(self) -> list[Entry]:
        return [TABLE_BASELINES[self.file.method]]

    def seconds(self, rates: costs.Rates) -> float:
        """About a second for each split and each thousand rows, for the two slower baselines."""
        is_slow = self.file.method in ("gaussian_process", "boosting")
        return 2 + is_slow * len(self.seeds()) * max(1, len(self.study.table.targets) / 1000)

    def priority(self) -> int:
        """These short jobs come last, and fill the cores while the last networks finish."""
        return 0


class FitAllRows(CrossValidate):
    script = "own_table/fit_all_rows.py"
