"""What one call of Snakemake asks for: a scale, its config, and perhaps a narrower selection."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lapex.pipeline import costs
from lapex.pipeline.config import load_config
from lapex.pipeline.devices import first_card_name
from lapex.pipeline.selection import Selection
from lapex.pipeline.targets import COMMON_KEYS, UserTarget
from lapex.support.errors import LapexError, unknown
from lapex.support.rates import Rates

if TYPE_CHECKING:
    from lapex.pipeline.catalogue import Catalogue

DECIDED = "LAPEX_DECIDED"
"""Hands the scale and the use of GPUs to jobs, which may parse the Snakefile on other hardware."""


def text_keys(targets: Sequence[UserTarget]) -> list[str]:
    """The keys of `--config` whose values are names, which must stay as the user typed them."""
    return [*(key for target in targets for key in target.keys), "name", "plugins"]


class Call:
    def __init__(
        self,
        checkout: Path,
        options: Mapping[str, Any],
        has_gpu: bool,
        is_main: bool,
        catalogue: "Catalogue",
    ) -> None:
        """`options` are the keys and values of `--config`."""
        sections, targets = catalogue.schema.sections, catalogue.user_targets
        keys = [*COMMON_KEYS, *sections, *(key for target in targets for key in target.keys)]
        for key in options:
            if key not in keys:
                raise unknown("setting", key, keys)
        self.checkout, self.options, self.catalogue = checkout, dict(options), catalogue
        self.scale = str(options.get("scale", "thesis" if has_gpu else "laptop"))
        if not is_main and DECIDED in os.environ:
            self.scale, device = os.environ[DECIDED].split()
            has_gpu = device == "gpu"
        self.overrides = {key: options[key] for key in sections if key in options}
        self.config = self.load_config(self.scale, self.overrides)
        self.selection = Selection.parse(options, catalogue.own_methods)
        self.user_target = _requested_target(options, targets)
        self.has_gpu, self.uses_gpu = has_gpu, has_gpu and self.config.compute.use_gpu

    def load_config(self, scale: str, overrides: Mapping[str, Any] | None = None) -> Any:
        """The config of a scale. It has an attribute for each section of the YAML files."""
        folder = self.checkout / "workflow/config"
        return load_config(self.catalogue.schema, folder, scale, overrides)

    def hand_to_jobs(self) -> None:
        os.environ[DECIDED] = f"{self.scale} {'gpu' if self.has_gpu else 'cpu'}"

    @cached_property
    def user_study(self) -> Any:
        """The study of the user's own problem, or None if the call asks for none."""
        return self.user_target and self.user_target.prepare(self)

    @property
    def changed_sections(self) -> list[str]:
        """The user's overrides that may change the reproduction's results."""
        return [key for key in self.overrides if key not in self.catalogue.sections_without_effect]

    @property
    def command(self) -> str:
        """What the user types to call Snakemake."""
        return "./run snakemake" if self.is_in_checkout else "lapex"

    @property
    def is_in_checkout(self) -> bool:
        return (self.checkout / "run").exists() and self.checkout.samefile(".")

    @cached_property
    def recorded_seconds(self) -> dict[costs.JobName, costs.Recorded]:
        return costs.read_recorded(self.checkout)

    @cached_property
    def cpu_rates(self) -> Rates:
        measured = (study.cpu_rates(self.checkout) for study in self.catalogue.studies)
        return next(filter(None, measured), costs.GUESSED_CPU)

    @cached_property
    def gpu_rates(self) -> Rates:
        card = first_card_name()
        measured = (study.gpu_rates(card) for study in self.catalogue.studies)
        return next(filter(None, measured), costs.guessed_gpu(card))


def _requested_target(
    options: Mapping[str, Any], targets: Sequence[UserTarget]
) -> UserTarget | None:
    requested = [target for target in targets if options.keys() & set(target.keys)]
    if len(requested) > 1:
        first, second, *_ = (next(key for key in t.keys if key in options) for t in requested)
        raise LapexError(
            f"{first}= is for {requested[0].name} and {second}= for {requested[1].name}. "
            "Run one at a time."
        )
    if "name" in options and not requested:
        required = " or ".join(f"{target.keys[0]}=" for target in targets)
        raise LapexError(f"name= names a study of your own, and needs {required} beside it.")
    for key in options.keys() & set(text_keys(targets)):
        if options[key] in (None, ""):
            raise LapexError(f"{key}= is empty. Give it a value, or leave it out.")
    if requested and requested[0].keys[0] not in options:
        raise LapexError(requested[0].usage)
    return requested[0] if requested else None
