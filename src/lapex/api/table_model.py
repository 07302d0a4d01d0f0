"""A model that lapex trained itself, on a table."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import torch

from lapex.api.arguments import Device
from lapex.api.headers import TableHeader
from lapex.api.model import Model, Moments, Rows
from lapex.api.predictions import ClassPrediction
from lapex.estimators.laplace.posterior import Labelled
from lapex.estimators.scaled import ScaledEstimator
from lapex.support.errors import LapexError
from lapex.user_data import encoding, logarithms
from lapex.user_data.arrays import (
    as_matrix,
    as_pandas,
    as_targets,
    class_positions,
    select_columns,
    select_targets,
)


class TableModel(Model):
    _kind = "model"
    _header: TableHeader
    _scaled: ScaledEstimator

    @torch.inference_mode(False)
    def __init__(self, header: TableHeader | dict[str, Any], device: Device = "cpu") -> None:
        super().__init__(header := TableHeader.model_validate(header), device)
        sizes = header.inputs, math.prod(header.target_shape)
        self._scaled = ScaledEstimator(header.method, *sizes, header.settings, self._runtime)

    def __repr__(self) -> str:
        return f"<lapex.Model {self._header.method}, {self._header.inputs} inputs>"

    def _all_rows(self, x: Any) -> Rows:
        header = self._header
        x = select_columns(as_pandas(x), header.columns)
        inputs = as_matrix(encoding.encode(x, header.encoding, warn=True), "x")
        if inputs.shape[1] != header.inputs:
            raise LapexError(
                f"x has {inputs.shape[1]} columns, and the model was fitted on {header.inputs}. "
                "Give it as (rows, columns)."
            )
        return Rows(torch.from_numpy(inputs).to(self._runtime.device), len(inputs))

    def _batches(self, x: Any) -> Iterator[Rows]:
        yield self._all_rows(x)

    def _labelled(self, x: Any, y: Any) -> Iterator[Labelled]:
        if y is None:
            raise LapexError("y is missing. Only a model from `from_torch` takes a loader alone.")
        header, rows = self._header, self._all_rows(x)
        if header.classes:
            positions = class_positions(y, rows.length, header.classes)
            values = np.equal.outer(positions, range(len(header.classes))).astype(np.float64)
        else:
            y = select_targets(as_pandas(y), header.target_names)
            table = pd.DataFrame(as_targets(y, rows.length, header.target_shape))
            values = logarithms.of_columns(table, self._is_logged).to_numpy()
        targets = torch.tensor(values, device=self._runtime.device)
        yield Labelled(rows.values, self._scaled.targets(targets))

    def _of_labels(self, moments: Moments, rows: Rows) -> ClassPrediction:
        classes = self._header.classes or []
        probabilities = moments.mean / moments.mean.sum(1, keepdims=True)
        is_mixed = len(set(map(type, classes))) > 1
        names = np.array(classes, object if is_mixed else None)
        return ClassPrediction(
            probabilities, moments.aleatoric[:, 0], moments.epistemic[:, 0], names
        )
