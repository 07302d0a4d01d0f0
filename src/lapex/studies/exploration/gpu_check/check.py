"""The `check_gpu` target, which tries chapter 4's jobs on the GPU and measures their cost."""

import logging
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial

import pandas as pd
import torch

from lapex import records
from lapex.durations import in_words
from lapex.errors import LapexError
from lapex.pipeline import costs, hardware
from lapex.pipeline.gpu import preflight
from lapex.pipeline.gpu.probe import first_line
from lapex.pipeline.plan import Plan
from lapex.runtime import Runtime
from lapex.settings.compute import Compute
from lapex.studies.exploration.gpu_check import cases, rates

log = logging.getLogger(__name__)

PAGE = costs.GPU_CHECK.with_suffix(".md")
JOBS_AT_ONCE, TIMED_SECONDS = (1, 2, 4), 2.0
LEAST_GAIN = 1.1
"""More parallel jobs are recommended only if they speed the run up by at least this factor."""


def check_gpu(plan: Plan, compute: Compute, threads: int) -> None:
    """Run the check on the GPU. `plan` is the plan of the whole run at the thesis scale."""
    compute = preflight.usable_compute(compute, "thesis", log.info)
    hardware.use_cpu(compute.threads)
    with hardware.claim_device(wants_gpu=True, tf32=False) as device:
        room = torch.cuda.mem_get_info(device)[0] / 1e9 / preflight.GB_PER_JOB["thesis"]
        counts = [n for n in JOBS_AT_ONCE if n == 1 or n <= min(room, threads)]
        card = torch.cuda.get_device_name(device)
        fast = partial(Runtime, 0, device, compute.compile, compute.cuda_graphs)
        check(plan, compute, card, fast, counts)


def check(
    plan: Plan, compute: Compute, card: str, fast: Callable[[], Runtime], counts: Sequence[int]
) -> None:
    """Write the check's page. If every job passes, also save the rates for later cost estimates."""
    for earlier in (PAGE, costs.GPU_CHECK):
        earlier.unlink(missing_ok=True)
    outcomes = []
    for case in cases.cases(plan.config):
        outcomes.append(cases.check(case, fast, compute.tf32))
        log.info("%s: %s.", case.name, _result(outcomes[-1]))
    opening = [f"# GPU check: {card}", _conditions(compute), *_jobs_section(outcomes)]
    if failed := sum(not outcome.passed for outcome in outcomes):
        _write([*opening, "The cost wasn't measured, because a job failed."])
        raise LapexError(
            f"{failed} of {len(outcomes)} jobs failed the check. See {PAGE}. If they differ from "
            "eager mode, try --config 'compute={cuda_graphs: false, compile: false}'."
        )

    _write([*opening, "The measurement of the cost didn't finish."])
    measured, errors = _measured_rates(plan, compute, fast().device, counts)
    seconds = {n: plan.gpu_seconds(costs.Rates(**measured[n], source="")) / n for n in measured}
    best = next(n for n in measured if seconds[n] <= LEAST_GAIN * min(seconds.values()))
    header = {"card": card, "rates": measured[1], "best_jobs": best}
    header["speed_up"] = seconds[1] / seconds[best]
    records.write(costs.GPU_CHECK, records.Record("gpu_check", header))
    _write([*opening, *_cost_section(seconds, best), *errors])
    log.info("Every job passed. See %s.", PAGE)


def _measured_rates(
    plan: Plan, compute: Compute, device: torch.device, counts: Sequence[int]
) -> tuple[dict[int, dict[str, float]], list[str]]:
    """Returns the rates for each number of parallel jobs, and a message for each that failed."""
    measured, errors = {}, []
    for jobs in counts:
        try:
            measured[jobs] = rates.shared_rates(plan.config, compute, device, jobs, TIMED_SECONDS)
        except RuntimeError as error:  # the card may lack the memory, or allow only one process
            if jobs == 1:
                raise
            errors.append(f"{jobs} jobs at once failed: {first_line(error)}")
    return measured, errors


def _result(outcome: cases.Outcome) -> str:
    return "passed" if outcome.passed else f"failed ({outcome.error or 'the results differ'})"


def _conditions(compute: Compute) -> str:
    switches = {"CUDA graphs": compute.cuda_graphs, "torch.compile": compute.compile}
    states = ", and ".join(f"{name} {'on' if on else 'off'}" for name, on in switches.items())
    return f"Run on {date.today()} with torch {torch.__version__}, {states}."


def _jobs_section(outcomes: Sequence[cases.Outcome]) -> list[str]:
    rows = [
        {
            "Job": outcome.name,
            "Result": _result(outcome).replace("|", "/"),
            "From eager mode": f"{outcome.from_eager:.1e}",
            "From the CPU": "" if outcome.from_cpu is None else f"{outcome.from_cpu:.1e}",
            "With TF32": "" if outcome.with_tf32 is None else f"{outcome.with_tf32:.1e}",
            "Peak memory, GB": f"{outcome.peak_gb:.2f}",
        }
        for outcome in outcomes
    ]
    return [
        f"## {sum(outcome.passed for outcome in outcomes)} of {len(outcomes)} jobs passed",
        f"Each loop ran for about {cases.STEPS} steps at its full size, without TF32. Each "
        "explorer was rebuilt twice, and model-free SAC made one update for each real step.",
        "The weights and the real actions are compared with eager mode's. The trained model's "
        "predictions are compared with those of a copy on the CPU. The differences are relative, "
        f"and may be up to {cases.MOST_FROM_EAGER} and {cases.MOST_FROM_CPU}. If real runs have "
        f"TF32 on, the predictions are also compared with it, and may differ by "
        f"{cases.MOST_WITH_TF32}. The memory counts only tensors.",
        pd.DataFrame(rows).to_markdown(index=False, disable_numparse=True),
    ]


def _cost_section(seconds: dict[int, float], best: int) -> list[str]:
    rows = [
        {"Option": f"`--resources gpu={n}`", "The GPU's work": f"about {in_words(time)}"}
        for n, time in seconds.items()
    ]
    return [
        "## The whole run on this card",
        pd.DataFrame(rows).to_markdown(index=False),
        f"Use `--resources gpu={best}`. These times are estimates, from the speed of each loop.",
    ]


def _write(paragraphs: Sequence[str]) -> None:
    records.write_text(PAGE, "\n\n".join(paragraphs) + "\n")
