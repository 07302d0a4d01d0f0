"""Plans `compare`. It reads the table, so that a fault in it stops the call before any job."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from lapex import plugins
from lapex.errors import LapexError
from lapex.jobs.provenance import digest
from lapex.planning import costs
from lapex.planning.code_hash import code_hash
from lapex.planning.own_study import USAGE, OwnStudy, relative, slug
from lapex.planning.plan import Plan
from lapex.planning.slices import Slice
from lapex.registry import METHODS
from lapex.settings.own_study import CompareSettings
from lapex.user_data import encoding, new_rows, user_table
from lapex.user_data.options import TableOptions

LARGEST_FULL_CURVATURE = 6000
"""Weights. Beyond that, one decomposition takes minutes."""


def _digest(*frames: pd.DataFrame) -> str:
    hashes = {str(i): pd.util.hash_pandas_object(f).to_numpy() for i, f in enumerate(frames)}
    return digest([list(frame) for frame in frames], hashes)


class Comparison(OwnStudy):
    target = "compare"

    def __init__(self, plan: Plan, config: Mapping[str, Any]) -> None:
        if "target" not in config:
            raise LapexError(USAGE["data"])
        options = TableOptions.parse(
            {k: config[k] for k in TableOptions.model_fields if k in config}
        )
        given = {"splits": config["splits"]} if "splits" in config else {}
        self.plan = plan
        self.chosen = CompareSettings.parse(plan.study.compare.model_dump() | given)
        self.table = table = user_table.load(options)
        task = "classification" if table.classes else "regression"
        self.recipe = self.chosen.estimator.model_copy(update={"task": task})
        able = [name for name in plugins.plugged(METHODS) if task in METHODS[name].tasks]
        self.methods = tuple(dict.fromkeys(plan.selection.methods or (*self.chosen.methods, *able)))
        for method in self.methods:
            self.recipe.check_method(method)

        self.outputs = len(table.classes) or table.targets.shape[1]
        self.gaps = table.gap_features(self.chosen.gap_splits)
        self.parts = ("random", "gap") if self.gaps else ("random",)
        sample = table.features[:1]
        self.inputs = encoding.apply(sample, encoding.learn(table.features, True)).shape[1]
        self.options = options.model_dump() | {"data": relative(options.data)}
        self.digest = _digest(table.features, table.targets)
        self.new_rows: dict[str, Any] = {}
        self.new_digest, self.new_notes = "", list[str]()
        if "predict" in config:
            path, sheet = relative(str(config["predict"])), config.get("predict_sheet")
            self.new_rows = {"path": path, "sheet": sheet, "customs": table.customs}
            rows, self.new_notes = new_rows.read(
                **self.new_rows, options=options, features=table.features
            )
            self.new_digest = _digest(rows)

        subject = {"source": self.options["data"], "digest": self.digest}
        subject["question"] = "the classes of " * bool(table.classes) + ", ".join(table.targets)
        super().__init__(config.get("name"), Path(options.data).stem, subject, plan.scale)

    @property
    def predictions(self) -> list[str]:
        """The file for the rows of predict=, if there are any."""
        stems = [slug(Path(self.new_rows["path"]).stem)] if self.new_rows else []
        return [self.path(f"predictions/new/{stem}.csv") for stem in stems]

    def estimator(self, method: str) -> dict[str, Any]:
        settings = self.recipe.used_by(method)
        weights = costs.weights(self.inputs, *settings["hidden"], self.outputs)
        is_full = method.startswith("laplace_full") and settings.get("curvature") == "full"
        if is_full and weights > LARGEST_FULL_CURVATURE:
            settings["curvature"] = "kronecker"
        return settings

    def settings(self, method: str, part: str) -> Slice:
        """`part` is `random`, `gap`, or `final` for the fit on all rows."""
        result = {"problem": self.name, "method": method, "utility": "", "part": part}
        return result | {"estimator": self.estimator(method), "gaps": self.gaps * (part == "gap")}

    def seeds(self, part: str) -> list[int]:
        """A split's number is its seed."""
        if part == "random":
            return list(self.plan.selection.seeds or range(self.chosen.splits))
        return list(range(len(self.gaps) if part == "gap" else 1))

    def code(self, method: str) -> str:
        return code_hash("lapex.jobs.comparison", METHODS[method].module)

    def seconds(self, method: str, part: str) -> int:
        shape = len(self.table.targets), self.inputs, self.outputs
        settings, fits = self.settings(method, part), len(self.seeds(part))
        return round(costs.regression_seconds(settings, fits, self.plan.cpu_rates, shape))

    def memory_mb(self) -> int:
        return 3000 + 40 * len(self.table.targets) * self.inputs // 10**6

    def context(self) -> dict[str, Any]:
        """What the report says beyond the runs."""
        notes = [
            f"{method} has Kronecker-factored curvature, since its network has too many weights "
            "for the full one."
            for method in self.methods
            if self.estimator(method).get("curvature")
            not in (None, self.chosen.estimator.curvature)
        ]
        if not self.gaps:
            notes.append("There are no gap splits: they need a numeric column with many values.")
        return {
            "name": self.name,
            "source": Path(self.options["data"]).name,
            "notes": self.table.notes + notes + self.new_notes,
            "predictions": self.predictions,
        }

    def introduction(self) -> list[str]:
        rows, columns = self.table.features.shape
        return [
            f"Comparing {', '.join(self.methods)} on {self.options['data']}: {rows:,} rows, "
            f"{columns} columns to predict {self.subject['question']} from.",
            *(f"  {note}" for note in self.context()["notes"]),
        ]
