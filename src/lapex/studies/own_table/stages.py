"""The stages of `compare` that fit a method."""

from collections.abc import Mapping
from typing import Any, Self

from lapex.pipeline import costs
from lapex.pipeline.call import Call
from lapex.pipeline.runs import RunFile, name_seeds
from lapex.pipeline.stage import Stage
from lapex.registry import METHODS, Entry
from lapex.studies.own_table.comparison import Comparison


class CrossValidate(Stage):
    """Fits one method. `file.stage` names the splits: `random`, `gap`, or `final` for all rows."""

    script = "own_table/cross_validate.py"

    @classmethod
    def from_wildcards(cls, call: Call, wildcards: Mapping[str, str]) -> Self:
        """Build the job. The number of each split also serves as that split's seed."""
        study: Comparison = call.user_study
        random = call.selection.seeds or range(study.settings.splits)
        part = wildcards.get("part", "final")
        seeds = name_seeds({"random": random, "gap": range(len(study.gaps)), "final": [0]}[part])
        return cls(call, RunFile(call.scale, study.name, wildcards["method"], seeds, part))

    @property
    def study(self) -> Comparison:
        return self.call.user_study

    def settings(self) -> dict[str, Any]:
        method, part = self.file.method, self.file.stage
        names = {"problem": self.study.name, "method": method, "utility": "", "part": part}
        gaps = self.study.gaps if part == "gap" else []
        return names | {"estimator": self.study.estimator(method), "gaps": gaps}

    def entries(self) -> list[Entry]:
        return [METHODS[self.file.method]]

    def seconds(self, rates: costs.Rates) -> float:
        shape = len(self.study.table.targets), self.study.inputs, self.study.outputs
        return costs.regression_seconds(self.settings(), len(self.seeds()), shape, rates)

    def memory_mb(self) -> int:
        return 3000 + 40 * len(self.study.table.targets) * self.study.inputs // 10**6

    def priority(self) -> int:
        """The longest jobs start first."""
        return len(self.seeds())


class FitAllRows(CrossValidate):
    script = "own_table/fit_all_rows.py"
