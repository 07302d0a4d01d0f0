"""The config's `compare` section. See docs/compare.md."""

from typing import Annotated

from pydantic import Field

from lapex.registry import TABLE_BASELINES
from lapex.settings.base import Count, Natural, Settings
from lapex.settings.estimator import EstimatorSettings
from lapex.settings.names import Distinct, Method, named_in


class UciBenchmarkSettings(Settings):
    """Settings of Table S.1, which the regression study makes with `compare`'s estimator."""

    methods: Distinct[Method]
    splits: Count


class CompareSettings(Settings):
    methods: Annotated[Distinct[Method], Field(min_length=1)]
    baselines: Distinct[Annotated[str, named_in(TABLE_BASELINES)]] = tuple(TABLE_BASELINES)
    splits: Count
    gap_splits: Natural
    estimator: EstimatorSettings
    yardstick: UciBenchmarkSettings
