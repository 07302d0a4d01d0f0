"""The config's `benchmark` section. workflow/config/thesis.yaml explains each setting."""

from typing import Annotated, Literal

from pydantic import Field

from lapex.support.setting_types import Method
from lapex.support.settings import Count, Settings


class BenchmarkSettings(Settings):
    repeats: Count
    width: Count
    members: Annotated[int, Field(ge=2)]
    subnet_size: Count
    rows: Count
    training_steps: Count
    scaling_rows: tuple[Count, Count]
    policy_scale: Literal["thesis", "smoke"]
    resnet_weights: str | None = None
    images: Count = 32
    image_size: Count = 64
    pool_rows: Annotated[int, Field(ge=64)] = 100_000
    selecting_methods: tuple[Method, ...] = ("laplace_full",)
    table_rows: Count = 1_000_000
    large_head: tuple[Count, Count, Count] = (1000, 512, 2000)
    language_model: str | None = None


OWN_KEYS = {
    "modules": {"resnet_weights", "images", "image_size", "pool_rows", "selecting_methods"},
    "wrapping": {"large_head", "language_model"},
    "reading": {"table_rows"},
}
"""The settings that only one of the benchmarks reads."""
