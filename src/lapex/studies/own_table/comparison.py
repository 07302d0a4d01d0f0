"""Plans `compare`. The table is read here, so that a fault in it is reported before any job."""

from pathlib import Path
from typing import Any

import pandas as pd

from lapex import plugins
from lapex.errors import LapexError
from lapex.pipeline import costs
from lapex.pipeline.call import Call
from lapex.pipeline.provenance import digest
from lapex.pipeline.user_study import UserStudy, relative, slug
from lapex.registry import METHODS
from lapex.studies.own_table.settings import CompareSettings
from lapex.user_data import encoding, new_rows, user_table
from lapex.user_data.options import TableOptions

LARGEST_FULL_CURVATURE = 6000
"""The most weights that get full curvature. With more, one decomposition takes minutes."""


def _digest(*frames: pd.DataFrame) -> str:
    hashes = {str(i): pd.util.hash_pandas_object(f).to_numpy() for i, f in enumerate(frames)}
    return digest([list(frame) for frame in frames], hashes)


class Comparison(UserStudy):
    def __init__(self, call: Call) -> None:
        given = call.options
        if "target" not in given:
            raise LapexError(call.user_target and call.user_target.usage)
        options = TableOptions.parse({k: given[k] for k in TableOptions.model_fields if k in given})
        splits = {"splits": given["splits"]} if "splits" in given else {}
        self.settings = CompareSettings.parse(call.config.compare.model_dump() | splits)
        self.table = table = user_table.load(options)
        task = "classification" if table.classes else "regression"
        self.recipe = self.settings.estimator.model_copy(update={"task": task})
        plug_ins = [name for name in plugins.names_in(METHODS) if task in METHODS[name].tasks]
        methods = call.selection.methods or (*self.settings.methods, *plug_ins)
        self.methods = tuple(dict.fromkeys(methods))
        for method in self.methods:
            self.recipe.check_method(method)

        self.outputs = len(table.classes) or table.targets.shape[1]
        self.gaps = table.gap_features(self.settings.gap_splits)
        self.parts = ("random", "gap") if self.gaps else ("random",)
        sample = table.features[:1]
        self.inputs = encoding.apply(sample, encoding.learn(table.features, True)).shape[1]
        self.options = options.model_dump() | {"data": relative(options.data)}
        self.digest = _digest(table.features, table.targets)
        self.new_rows: dict[str, Any] = {}
        self.new_digest, self.new_notes = "", list[str]()
        if "predict" in given:
            path, sheet = relative(str(given["predict"])), given.get("predict_sheet")
            self.new_rows = {"path": path, "sheet": sheet, "file_style": table.file_style}
            rows, self.new_notes = new_rows.read(
                **self.new_rows, options=options, features=table.features
            )
            self.new_digest = _digest(rows)

        subject = {"source": self.options["data"], "digest": self.digest}
        subject["question"] = "the classes of " * bool(table.classes) + ", ".join(table.targets)
        super().__init__(given.get("name"), Path(options.data).stem, subject, call.scale)

    @property
    def predictions(self) -> list[str]:
        """The path of the predictions for the rows of predict=, in a list that may be empty."""
        stems = [slug(Path(self.new_rows["path"]).stem)] if self.new_rows else []
        return [self.path(f"predictions/new/{stem}.csv") for stem in stems]

    def estimator(self, method: str) -> dict[str, Any]:
        settings = self.recipe.used_by(method)
        weights = costs.weights(self.inputs, *settings["hidden"], self.outputs)
        is_full = method.startswith("laplace_full") and settings.get("curvature") == "full"
        if is_full and weights > LARGEST_FULL_CURVATURE:
            settings["curvature"] = "kronecker"
        return settings

    def context(self) -> dict[str, Any]:
        """The facts that the report needs and that the runs don't record."""
        notes = [
            f"{method} has Kronecker-factored curvature, since its network has too many weights "
            "for the full one."
            for method in self.methods
            if self.estimator(method).get("curvature")
            not in (None, self.settings.estimator.curvature)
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
