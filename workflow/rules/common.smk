# The wildcards and the functions that all the other files here share.

import os
import sys

from lapex.pipeline.code_hash import code_hash, run_hash
from lapex.pipeline.costs import time_limit_minutes
from lapex.pipeline.reference import missing
from lapex.workflow.start import repeating_command, stopping_on_mistakes

TABLE = [f"results/{{folder}}/tables/{{stem}}.{suffix}" for suffix in ("csv", "md", "tex")]
FIGURE = [f"figures/{{folder}}/{{stem}}.{suffix}" for suffix in ("png", "pdf", "csv")]
LIGHT = {"gpu": 0, "mem_mb": 1000, "runtime": 15}


wildcard_constraints:
    # Rules that compute runs take only the scale, so nothing can produce the reference's.
    scale=plan.scale,
    folder=f"{plan.scale}|reference",
    problem=r"\w+",
    explorer=r"[\w-]+",
    seeds=r"seeds?_[\d+-]+",
    step=r"\d+",


def ask(stage, question):
    """A function of a job's wildcards, which applies `question` to that job of the stage."""
    return lambda wildcards: question(stage.from_wildcards(plan, dict(wildcards.items())))


def params_of(stage):
    names = "settings", "code", "inputs_code", "seeds", "checkpoint"
    return {name: ask(stage, getattr(stage, name)) for name in names}


def resources_of(stage):
    return {
        "gpu": ask(stage, lambda job: int(job.uses_gpu())),
        "mem_mb": ask(stage, stage.memory_mb),
        "runtime": ask(stage, lambda job: time_limit_minutes(job.expected_seconds())),
        "expected_s": ask(stage, stage.expected_seconds),
    }


def priority_of(stage):
    return ask(stage, stage.priority)


def code_of(script, *modules, data=None):
    """The digest of a script that belongs to no stage, and of the modules that it loads by name."""
    path = str(plan.checkout / "workflow/scripts" / script)
    return lambda wildcards: code_hash(path, *modules, data=data)


def computing_code_of(script, *entries):
    """Like `code_of`, for a job that trains or feeds training. Labels and colours don't count."""
    path = str(plan.checkout / "workflow/scripts" / script)
    return lambda wildcards: run_hash((path,), entries)


def arguments_of_plan(wildcards):
    """What a script passes to `make_plan` to get this call's plan, which can't be pickled."""
    return plan.checkout, plan.options, plan.has_gpu


def refusing(message):
    """An input function that ends the call with this message."""
    return lambda wildcards: sys.exit(f"lapex: {message}")


def missing_runs(wildcards):
    with stopping_on_mistakes():
        return missing(plan)
