# Wildcards, and the functions that give a job its settings and resources.

import os
import sys

from lapex.planning import needs, pages
from lapex.planning.captions import Caption, category_of
from lapex.planning.code_hash import code_hash
from lapex.planning.costs import time_limit_minutes
from lapex.planning.devices import unusable_gpu_notice
from lapex.planning.own_study import USAGE
from lapex.planning.reference import missing
from lapex.planning.runs import read_seeds, reference_files
from lapex.planning.start import begin, finish, own_command, stopping_on_mistakes
from lapex.registry import THESIS_METHODS, UTILITIES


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
        "inputs_code": of_file(plan.inputs_code, kind),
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


def refusing_without_a_gpu(wildcards):
    notice = unusable_gpu_notice()
    sys.exit(f"lapex: check_gpu needs a CUDA device, and none is in use. {notice}".strip())


def utility_modules():
    return [entry.module for entry in (*THESIS_METHODS.values(), *UTILITIES.values())]


CAPTION = "../report/caption.rst"


def reported(paths, stem, suffix, category=None):
    """A table's or a figure's files. The one with this suffix is in Snakemake's own report."""
    details = {"category": category or category_of(stem), "labels": {"Name": stem}}
    files = expand(paths, stem=stem, allow_missing=True)
    return [report(f, CAPTION, **details) if f.endswith(suffix) else f for f in files]


# The functions below are for a user's own study, whose plan is `own`.


def fit_params(part):
    return {
        "settings": lambda w: own.settings(w.method, part(w)),
        "seeds": lambda w: own.seeds(part(w)),
        "code": lambda w: own.code(w.method),
        "digest": own.digest,
    }


def fit_resources(part):
    return {
        "gpu": 0,
        "mem_mb": own.memory_mb(),
        "runtime": lambda w: time_limit_minutes(own.seconds(w.method, part(w))),
        "expected_s": lambda w: own.seconds(w.method, part(w)),
    }


def of_every_run(pattern):
    return expand(pattern, explorer=own.explorers, seed=own.seeds)
