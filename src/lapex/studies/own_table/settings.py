"""The config's `compare` section. See docs/compare.md."""

from typing import Annotated

from pydantic import Field

from lapex.estimators.settings import EstimatorSettings
from lapex.support.registry import TABLE_BASELINES
from lapex.support.setting_types import Distinct, Method, named_in
from lapex.support.settings import Count, Natural, Settings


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
