# Wildcards, and the functions that give a job its settings and resources.

import sys

from lapex.planning import needs, pages
from lapex.planning.code_hash import code_hash
from lapex.planning.costs import time_limit_minutes
from lapex.planning.own_study import USAGE
from lapex.planning.reference import missing
from lapex.planning.runs import read_seeds, reference_files
from lapex.planning.start import begin, finish, own_command, stopping_on_mistakes


wildcard_constraints:
    # Rules that compute runs take only the scale, so nothing can produce the reference's.
    scale=plan.scale,
    study=f"{plan.scale}|reference",
    problem=r"\w+",
    explorer=r"[\w-]+",
    seeds=r"seeds?_[\d+-]+",
    step=r"\d+",


def of_file(method, kind):
    """A method of the plan, applied to the file of this kind that a job writes."""
    return lambda wildcards: method(plan.file(wildcards, kind))


def run_params(kind):
    return {
        "settings": of_file(plan.settings, kind),
        "code": of_file(plan.code, kind),
        "seeds": lambda wildcards: read_seeds(wildcards.seeds),
        "checkpoint": of_file(plan.checkpoint, kind),
    }


def run_resources(kind):
    return {
        "gpu": of_file(plan.gpus, kind),
        "mem_mb": of_file(plan.memory_mb, kind),
        "runtime": of_file(plan.time_limit_minutes, kind),
        "expected_s": of_file(plan.seconds, kind),
    }


def needed(need):
    return lambda wildcards: plan.inputs(wildcards.study, need)


LIGHT = {"gpu": 0, "mem_mb": 1000, "runtime": 15}


def table_steps(stem):
    return lambda w: pages.exploration_steps(plan, w.study) if stem == "table_4_1" else {}


def checked(target):
    """An input that adds nothing, and stops a narrowed call that would empty the target."""

    def check(wildcards):
        if target != "survey" and target not in needs.SURVEY_FIGURES:
            with stopping_on_mistakes():
                plan.check_thesis_target(target)
        return []

    return check


def missing_runs(wildcards):
    with stopping_on_mistakes():
        return missing(plan)


def refusing(message):
    """The input of a target that can't run as it was called."""
    return lambda wildcards: sys.exit(f"lapex: {message}")
