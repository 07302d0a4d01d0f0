"""`problems=`, `envs=`, `methods=`, `utilities=` and `seeds=`, which narrow any target."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from lapex.errors import LapexError, unknown
from lapex.pipeline.runs import RunFile, read_seeds
from lapex.registry import (
    BASELINES,
    ENVIRONMENTS,
    METHODS,
    PROBLEMS,
    SURVEY_BASELINES,
    TABLE_BASELINES,
    UTILITIES,
)


def listed_names(key: str, value: Any) -> list[str]:
    """Reads `a,b`, `[a, b]` or a single value."""
    parts = value if isinstance(value, list | tuple) else str(value).split(",")
    items = [str(part).strip() for part in parts if str(part).strip()]
    if value is None or not items:
        raise LapexError(f"{key}= is empty. List what to keep, or leave it out.")
    return list(dict.fromkeys(items))


def is_plugin(method: str, utility: str = "") -> bool:
    """Whether the method or the utility is a user's own."""
    return any(entry and entry.plugin for entry in (METHODS.get(method), UTILITIES.get(utility)))


@dataclass(frozen=True)
class Selection:
    """An empty field keeps everything."""

    problems: tuple[str, ...] = ()
    envs: tuple[str, ...] = ()
    methods: tuple[str, ...] = ()
    utilities: tuple[str, ...] = ()
    seeds: tuple[int, ...] = ()

    @classmethod
    def keys(cls) -> list[str]:
        return [field.name for field in fields(cls)]

    @classmethod
    def parse(cls, config: Mapping[str, Any]) -> "Selection":
        def names(key: str, kind: str, valid: Iterable[str]) -> tuple[str, ...]:
            chosen = listed_names(key, config[key]) if key in config else []
            for name in chosen:
                if name not in valid:
                    raise unknown(f"{kind} in {key}=:", name, valid)
            return tuple(chosen)

        seeds = listed_names("seeds", config["seeds"]) if "seeds" in config else []
        if not all(seed.isdecimal() for seed in seeds):
            raise LapexError(
                f"seeds= lists whole numbers from 0, as in seeds=0,1. It is {config['seeds']!r}."
            )
        return cls(
            names("problems", "problem", PROBLEMS),
            names("envs", "environment", ENVIRONMENTS),
            names("methods", "method", [*METHODS, *BASELINES, *TABLE_BASELINES, *SURVEY_BASELINES]),
            names("utilities", "utility", UTILITIES),
            tuple(sorted(set(map(int, seeds)))),
        )

    def keeps(self, file: RunFile) -> bool:
        explores = file.problem in ENVIRONMENTS
        problems = self.envs if explores else self.problems
        # Random actions and SAC have no utility, so utilities= drops them unless they are named.
        by_utility = file.utility in self.utilities or file.method in {*self.methods} & {*BASELINES}
        return (
            (not problems or file.problem in problems)
            and (not self.methods or file.method in self.methods)
            and (not self.utilities or not explores or by_utility)
            and (not self.seeds or not {*self.seeds}.isdisjoint(read_seeds(file.seeds)))
        )

    def check_nothing_is_unused(self, files: Sequence[RunFile], scale: str) -> None:
        """Raise an error if a selected name occurs in none of the files that were kept."""
        found = {name for file in files for name in (file.problem, file.method, file.utility)}
        for key in ("problems", "envs", "methods", "utilities"):
            for name in set(getattr(self, key)) - found:
                raise LapexError(
                    f"{key}={name} leaves nothing to run: at scale {scale}, no run has it "
                    "together with the rest of the selection. The grid is set by "
                    "regression.problems, regression.methods, survey.entries and "
                    "environments.<name>.explorers."
                )
