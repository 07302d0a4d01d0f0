"""What a call prints: what it will do and, for a user's study, its results."""

import sys
from collections.abc import Sequence
from pathlib import Path

from tqdm import tqdm

from lapex.pipeline.plan import Plan
from lapex.pipeline.user_study import LEFT_OVER, UserStudy
from lapex.support.durations import in_words


def say(text: str) -> None:
    tqdm.write(text, file=sys.stderr)


def scale_notice(plan: Plan) -> str:
    """Says the scale, why it was chosen, and how to change it."""
    reason = "a CUDA device is available" if plan.has_gpu else "no CUDA device is in use"
    lines = [f"Scale: {plan.scale}" + ("." if "scale" in plan.options else f", because {reason}.")]
    if plan.scale == "smoke":
        lines.append("A smoke run only checks the workflow. Its numbers mean nothing.")
    lines.append(
        "To change it: --config scale=smoke, laptop or thesis. To narrow it: name a table or "
        "figure, or add envs=, methods=, utilities= or seeds=."
    )
    return "\n".join(lines)


def cost_notice(plan: Plan, on_cpu: Sequence[float], on_gpu: Sequence[float]) -> str:
    """`on_cpu` and `on_gpu` have the seconds of each job that has to run."""
    cost, rates = f"{in_words(sum(on_cpu))} of one core", plan.cpu_rates.source
    if on_gpu:
        cost = f"{in_words(sum(on_gpu))} of one GPU and {cost}"
        rates += f", and {plan.gpu_rates.source}"
    notice = f"Cost of this call: about {cost}."
    if plan.user_target:
        return notice
    return f"{notice} That is from the committed runs' times, or for other settings from {rates}."


def show_results(study: UserStudy, outputs: set[str]) -> None:
    """Print the table and the verdict of a user's study. `outputs` are all that the call needs."""
    say("\n" + Path(study.path("summary.txt")).read_text(encoding="utf-8").rstrip())
    if left_over := study.flag_left_over(outputs):
        say(
            f"Files left from other data or settings: {len(left_over)}. They are listed in "
            f"{study.path(LEFT_OVER)}."
        )
    say(f"The report is {study.report}.")
