"""`problems=`, `envs=`, `methods=`, `utilities=` and `seeds=`, which narrow any target."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lapex.pipeline.runs import RunFile, read_seeds
from lapex.support.errors import LapexError, unknown
from lapex.support.registry import (
    BASELINES,
    ENVIRONMENTS,
    METHODS,
    PROBLEMS,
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

    @property
    def is_narrowed(self) -> bool:
        return self != Selection()

    @classmethod
    def parse(cls, config: Mapping[str, Any], own_methods: Sequence[str] = ()) -> "Selection":
        """`own_methods` are those that a study has and the registry lacks."""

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
            names("methods", "method", [*METHODS, *BASELINES, *TABLE_BASELINES, *own_methods]),
            names("utilities", "utility", UTILITIES),
            tuple(sorted(set(map(int, seeds)))),
        )

    def keeps(self, file: RunFile) -> bool:
        explores = file.problem in ENVIRONMENTS
        problems = self.envs if explores else self.problems
        # Random actions and SAC have no utility, so utilities= drops them unless they are named.
        is_named_baseline = file.method in BASELINES and file.method in self.methods
        by_utility = file.option in self.utilities or is_named_baseline
        return (
            (not problems or file.problem in problems)
            and (not self.methods or file.method in self.methods)
            and (not self.utilities or not explores or by_utility)
            and (not self.seeds or not {*self.seeds}.isdisjoint(read_seeds(file.seeds)))
        )

    def unused(self, files: Sequence[RunFile]) -> list[str]:
        """The selected names that occur in none of these files, each written as `key=name`."""
        found = {name for file in files for name in (file.problem, file.method, file.option)}
        keys = ("problems", "envs", "methods", "utilities")
        return [f"{key}={name}" for key in keys for name in getattr(self, key) if name not in found]
