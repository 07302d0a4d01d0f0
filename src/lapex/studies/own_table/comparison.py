"""Plans `compare`. The table is read here, so that a fault in it is reported before any job."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from lapex import plugins
from lapex.estimators import cost
from lapex.estimators.settings import EstimatorSettings
from lapex.pipeline.call import Call
from lapex.pipeline.provenance import digest
from lapex.pipeline.runs import name_seeds
from lapex.pipeline.selection import listed_names
from lapex.pipeline.user_study import UserStudy, relative, slug
from lapex.studies.own_table import splitting
from lapex.studies.own_table.settings import CompareSettings
from lapex.studies.own_table.specs import Context
from lapex.support.errors import LapexError
from lapex.support.registry import LAPLACE_METHODS, METHODS, TABLE_BASELINES
from lapex.user_data import encoding, held_out_table, logarithms, new_rows, user_table
from lapex.user_data.options import TableOptions
from lapex.user_data.roles import Roles
from lapex.user_data.user_table import UserTable

LARGEST_FULL_CURVATURE = 6000
"""The most weights that get full curvature. With more, one decomposition takes minutes."""
LARGEST_GAUSSIAN_PROCESS = 3000
"""The most rows that a Gaussian process is fitted on. Its time grows with their cube."""


class NewRows(NamedTuple):
    """The file of `predict=`, and how the table's own file was written."""

    path: str
    sheet: str | None
    file_style: Mapping[str, Any]

    @property
    def stem(self) -> str:
        """The name of the predictions' file. No other file or sheet gives the same one."""
        name = slug(Path(self.path).stem)
        if self.path == f"{name}.csv" and not self.sheet:
            return name
        return f"{name}.{digest([self.path, self.sheet])[:6]}"


def _digest(*frames: pd.DataFrame) -> str:
    hashes = {str(i): pd.util.hash_pandas_object(f).to_numpy() for i, f in enumerate(frames)}
    return digest([list(frame) for frame in frames], hashes)


def _digest_for_jobs(table: UserTable) -> str:
    related = pd.DataFrame(vars(table.related))
    return digest([_digest(table.features, table.targets, related), table.logged, table.remedies])


class Comparison(UserStudy):
    def __init__(self, call: Call) -> None:
        given = call.options
        if "target" not in given:
            raise LapexError(call.user_target and call.user_target.usage)
        options = TableOptions.parse({k: given[k] for k in TableOptions.model_fields if k in given})
        roles = Roles.parse({key: given[key] for key in Roles.model_fields if key in given})
        changes = {"splits": given["splits"]} if "splits" in given else {}
        if "baselines" in given:
            names = listed_names("baselines", given["baselines"])
            changes["baselines"] = [] if names == ["none"] else names
        self.settings = CompareSettings.parse(call.config.compare.model_dump() | changes)
        self.table = table = user_table.load(options, roles)
        self.notes, self.warnings = list(table.notes), [*table.actions, *table.warnings]
        self.options = options.model_copy(update={"data": relative(options.data)})
        self.roles = roles.model_copy(update={"test": roles.test and relative(roles.test)})
        self.tested = table
        if path := self.roles.test:
            self.tested = held_out_table.load(path, roles.test_sheet, options, table)
            self.notes += self.tested.notes
            self.warnings += self.tested.warnings
        self.digest = digest([_digest_for_jobs(table), _digest_for_jobs(self.tested)])

        self.outputs = len(table.classes) or table.targets.shape[1]
        sample = table.features[:1]
        self.inputs = encoding.apply(sample, encoding.learn(table.features, True)).shape[1]
        self._choose_methods(call.selection.methods)
        self._choose_splits(call.selection.seeds, call.config.compare.splits)
        if len(self.methods) + len(self.baselines) < 2:
            self.warnings.append("There will be no verdict: that takes two methods.")
        self.new_rows: NewRows | None = None
        self.new_digest = ""
        if "predict" in given:
            self._check_new_rows(
                relative(str(given["predict"])), given.get("predict_sheet"), options
            )

        subject = {"source": self.options.data, "digest": _digest(table.features, table.targets)}
        targets = ", ".join(table.targets)
        subject["question"] = f"the classes of {targets}" if table.classes else targets
        subject["sheet"] = options.sheet or ""
        super().__init__(given.get("name"), Path(options.data).stem, subject, call.scale)

    def _choose_methods(self, selected: Sequence[str]) -> None:
        """methods= may name baselines too. A plug-in that has a baseline's name takes its place."""
        baselines = [name for name in TABLE_BASELINES if name not in METHODS]
        task = "classification" if self.table.classes else "regression"
        self.recipe = self.settings.estimator.model_copy(update={"task": task})
        plug_ins = [name for name in plugins.names_in(METHODS) if task in METHODS[name].tasks]
        names = dict.fromkeys(selected or (*self.settings.methods, *plug_ins))
        self.methods = tuple(name for name in names if name not in baselines)
        for method in self.methods:
            self.recipe.check_method(method)
            if self.estimator(method) != self.recipe.for_method(method):
                self.notes.append(
                    f"{method} has Kronecker-factored curvature, since its network has too many "
                    "weights for the full one."
                )
        self.baselines = [name for name in baselines if name in (*names, *self.settings.baselines)]
        is_large = len(self.table.targets) > LARGEST_GAUSSIAN_PROCESS
        if is_large and "gaussian_process" in self.baselines:
            self.baselines.remove("gaussian_process")
            self.notes.append(
                f"gaussian_process isn't run: it takes at most {LARGEST_GAUSSIAN_PROCESS:,} rows."
            )

    def _choose_splits(self, seeds: Sequence[int], usual_count: int) -> None:
        """A split's number is also its seed, so seeds= picks among the splits."""
        self.splitting = "test" if self.roles.test else self.table.splitting
        count = self.settings.splits
        if self.splitting != "random":
            found = len(splitting.main_splits(self.splitting, self.table, self.tested, count))
            if not found:
                raise LapexError("time= leaves no row to test on: all the later ones are repeats.")
            if found < count:
                self.notes.append(f"The rows allow only {found} splits.")
            if seeds and max(seeds) >= found:
                raise LapexError(f"seeds= picks among the {found} splits, which count from 0.")
            count = found
        self.seeds = tuple(seeds or range(count))
        self.is_narrowed = self.seeds != tuple(range(count)) or self.settings.splits != usual_count
        has_gaps = self.splitting in ("random", "groups") and self.settings.gap_splits
        self.gaps = self.table.gap_features(self.settings.gap_splits) if has_gaps else []
        self.parts = ("random", "gap") if self.gaps else ("random",)
        if has_gaps and not self.gaps:
            self.notes.append(
                "There are no gap splits: they need a numeric column with many values."
            )

    def _check_new_rows(self, path: str, sheet: str | None, options: TableOptions) -> None:
        table = self.table
        self.new_rows = NewRows(path, sheet, table.file_style)
        rows, notes = new_rows.read(*self.new_rows, options=options, features=table.features)
        try:
            logarithms.of_columns(rows, rows.columns.isin(table.logged))
        except LapexError as error:
            raise LapexError(f"{path}: {error}") from None
        self.new_digest = _digest(rows)
        self.notes += notes

    def file_of(self, part: str) -> str:
        """A call with other splits than the usual ones keeps its runs beside theirs."""
        return f"random_{name_seeds(self.seeds)}" if part == "random" and self.is_narrowed else part

    @property
    def part_files(self) -> list[str]:
        return [self.file_of(part) for part in self.parts]

    @property
    def predictions(self) -> list[str]:
        """The path of the predictions for the rows of predict=, in a list that may be empty."""
        stems = [self.new_rows.stem] if self.new_rows else []
        return [self.path(f"predictions/new/{stem}.csv") for stem in stems]

    def shares_training(self, method: str) -> bool:
        """Laplace trains without `prior_scale`, so with it the networks differ from MAP's."""
        return method == "map" or (method in LAPLACE_METHODS and self.recipe.prior_scale == 1)

    def estimator(self, method: str) -> EstimatorSettings:
        settings = self.recipe.for_method(method)
        weights = cost.weights(self.inputs, *settings.hidden, self.outputs)
        is_full = method.startswith("laplace_full") and settings.curvature == "full"
        if is_full and weights > LARGEST_FULL_CURVATURE:
            return settings.changed(curvature="kronecker")
        return settings

    def context(self) -> Context:
        return Context(
            name=self.name,
            source=Path(self.options.data).name,
            notes=self.notes,
            warnings=self.warnings,
            predictions=self.predictions,
        )

    def introduction(self) -> list[str]:
        rows, columns = self.table.features.shape
        beside = f" Baselines: {', '.join(self.baselines)}." if self.baselines else ""
        return [
            f"Read {self.options.data}: {rows:,} rows, and {columns} columns to predict "
            f"{self.subject['question']} from.",
            *self.listed([*self.warnings, *self.notes]),
            f"Networks: {', '.join(self.methods) or 'none'}.{beside}",
        ]
