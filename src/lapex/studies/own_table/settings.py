"""The config's `compare` section. See docs/compare.md."""

from typing import Annotated

from pydantic import Field

from lapex.settings.base import Count, Natural, Settings
from lapex.settings.estimator import EstimatorSettings
from lapex.settings.names import Distinct, Method


class UciBenchmarkSettings(Settings):
    """Settings of Table S.1, which the regression study makes with `compare`'s estimator."""

    methods: Distinct[Method]
    splits: Count


class CompareSettings(Settings):
    methods: Annotated[Distinct[Method], Field(min_length=1)]
    splits: Count
    gap_splits: Natural
    estimator: EstimatorSettings
    yardstick: UciBenchmarkSettings
