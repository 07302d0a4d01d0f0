# The wildcards and the functions that all the other files here share.

import os

from lapex.app.rules import LIGHT, RuleParts, refuse, refusing, stopping_on_mistakes
from lapex.pipeline.reference import missing

TABLE = [f"results/{{folder}}/tables/{{stem}}.{suffix}" for suffix in ("csv", "md", "tex")]
FIGURE = [f"figures/{{folder}}/{{stem}}.{suffix}" for suffix in ("png", "pdf", "csv")]
TEMPLATES = ("report/templates/*.*",)
THESIS_VALUES = ("report/*.csv",)

catalogue = plan.catalogue
parts = RuleParts(plan)
ask, code_of, priority_of = parts.ask, parts.code_of, parts.priority_of
params_of, resources_of = parts.params_of, parts.resources_of


wildcard_constraints:
    # Rules that compute runs take only the scale, so nothing can produce the reference's.
    scale=plan.scale,
    folder=f"{plan.scale}|reference",
    problem=r"\w+",
    explorer=r"[\w-]+",
    seeds=r"seeds?_[\d+-]+",
    step=r"\d+",


def arguments_of_plan(wildcards):
    """What a script passes to `make_plan` to get this call's plan, which can't be pickled."""
    return plan.checkout, plan.options, plan.has_gpu


def missing_runs(wildcards):
    with stopping_on_mistakes():
        return missing(plan)
