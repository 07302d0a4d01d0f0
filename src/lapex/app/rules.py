"""What the rule files share: each gets its params, resources and priority from a `Stage`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from operator import methodcaller
from typing import Any, NoReturn

from lapex.pipeline.code_hash import reporting_digest
from lapex.pipeline.costs import START_SECONDS, time_limit_minutes
from lapex.pipeline.job import RECORDED_PARAMS
from lapex.pipeline.plan import Plan
from lapex.pipeline.stage import Stage
from lapex.support.errors import LapexError, suggest
from lapex.support.registry import ENVIRONMENTS, PROBLEMS

LIGHT = {"gpu": 0, "mem_mb": 1000, "runtime": 15, "expected_s": START_SECONDS}
"""The resources of a job that only makes a table, a figure or a page."""
REPORT_DATA = ("studies/*/labels.yaml",)


class Question:
    """A function of a job's wildcards, which puts a question to that job of a stage."""

    def __init__(self, job: Callable[[Any], Stage], ask: Callable[[Any], object]) -> None:
        self.job, self.ask = job, ask

    def __call__(self, wildcards: Any) -> object:
        return self.ask(self.job(wildcards))


class RuleParts:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._jobs: dict[object, Stage] = {}

    def _job(self, stage: type[Stage], wildcards: Any) -> Stage:
        """Snakemake asks each job many questions, so the job is made only once."""
        names = dict(wildcards.items())
        key = stage, frozenset(names.items())
        if key not in self._jobs:
            self._jobs[key] = stage.from_wildcards(self.plan, names)
        return self._jobs[key]

    def ask(self, stage: type[Stage], question: Callable[[Any], object]) -> Question:
        return Question(partial(self._job, stage), question)

    def params_of(self, stage: type[Stage]) -> dict[str, Question]:
        names = (*RECORDED_PARAMS, "checkpoint")
        return {name: self.ask(stage, methodcaller(name)) for name in names}

    def resources_of(self, stage: type[Stage]) -> dict[str, Question]:
        return {
            "gpu": self.ask(stage, lambda job: int(job.uses_gpu())),
            "mem_mb": self.ask(stage, stage.memory_mb),
            "runtime": self.ask(stage, lambda job: time_limit_minutes(job.expected_seconds)),
            "expected_s": self.ask(stage, lambda job: job.expected_seconds),
        }

    def priority_of(self, stage: type[Stage]) -> Question:
        return self.ask(stage, stage.priority)

    def code_of(
        self, script: str, *modules: str, data: tuple[str, ...] = ()
    ) -> Callable[[Any], str]:
        """The digest of a script that belongs to no stage, and of the modules it loads by name.

        `data` has globs of the package's files that it reads. Any table or figure may load a data
        set or an environment from the registry, so those always count.
        """
        path = str(self.plan.checkout / "workflow/scripts" / script)
        loaded = [entry.module for entry in (*PROBLEMS.values(), *ENVIRONMENTS.values())]
        globs = (*REPORT_DATA, *data)
        return lambda wildcards: reporting_digest(path, *modules, *loaded, data=globs)


@contextmanager
def stopping_on_mistakes() -> Iterator[None]:
    """End Snakemake with the message alone. It would wrap an exception in a traceback."""
    try:
        yield
    except LapexError as error:
        refuse(str(error))


def refuse(message: str) -> NoReturn:
    sys.exit(f"lapex: {message}")


def refusing(message: str) -> Callable[[Any], NoReturn]:
    """An input function that ends the call with this message."""
    return lambda wildcards: refuse(message)


def refuse_unknown_target(name: str, targets: list[str]) -> NoReturn:
    advice = suggest(name, targets) or "`lapex --help` lists the targets."
    refuse(f"Unknown target '{name}'. {advice}")
