"""The `check_gpu` target, which times one full-size rebuild of each of HalfCheetah's explorers."""

import gc
import logging
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from typing import NamedTuple

import pandas as pd
import torch

from lapex import records
from lapex.pipeline import costs, hardware
from lapex.pipeline.compute import Compute
from lapex.pipeline.gpu import preflight
from lapex.pipeline.gpu.probe import error_of
from lapex.pipeline.plan import Plan
from lapex.rl.cost import Seconds
from lapex.rl.explore import Exploration
from lapex.rl.specs import ExplorationSpec
from lapex.studies.exploration import gpu_rates, specs
from lapex.studies.exploration.settings import Config
from lapex.support.durations import in_words
from lapex.support.errors import LapexError
from lapex.support.loops import Loops
from lapex.support.rates import Rates
from lapex.support.registry import ACTION_NOISE, ENVIRONMENTS
from lapex.support.runtime import Runtime
from lapex.support.stopwatch import Stopwatch

log = logging.getLogger(__name__)

PAGE = gpu_rates.PATH.with_suffix(".md")
ENVIRONMENT = "half_cheetah"
SHARE_OF_STEPS = 0.5
"""A rebuild learns from this share of a run's steps, as the run's average rebuild does."""


class Outcome(NamedTuple):
    spec: ExplorationSpec
    error: str
    seconds: float
    peak_gb: float


def shortened_specs(config: Config) -> list[ExplorationSpec]:
    """The networks, the batches and the rebuild keep their sizes."""
    environment = config.environments[ENVIRONMENT]
    rows = round(SHARE_OF_STEPS * environment.exploration.steps)
    schedule = {"warmup_steps": rows, "steps": rows}
    learners = [explorer for explorer in environment.explorers if explorer not in ACTION_NOISE]
    return [specs.exploration(config, ENVIRONMENT, e).changed(schedule=schedule) for e in learners]


def _timed(spec: ExplorationSpec, runtime: Runtime) -> Outcome:
    gc.collect()  # the last run's graphs must be gone before this one's are captured
    device, watch = runtime.device, Stopwatch(runtime.device)
    if device.type == "cuda":
        torch.cuda.reset_peak_memory_stats(device)

    def run() -> None:
        exploration = Exploration(spec, runtime)
        exploration.run(Loops())  # these steps are all random
        with watch.running():
            exploration.explorer.rebuild(exploration.buffer, Loops())
            exploration.explorer.act(exploration.environment.state)

    error = error_of(run)
    peak = torch.cuda.max_memory_allocated(device) / 1e9 if device.type == "cuda" else 0.0
    log.info("%s: %s.", _name(spec), error or "passed")
    return Outcome(spec, error, watch.seconds, peak)


def _name(spec: ExplorationSpec) -> str:
    return f"{spec.method}-{spec.row()['utility']}"


def _fitted_rates(card: str, outcomes: Sequence[Outcome]) -> Rates:
    """Slow the guessed rates down, or speed them up, by how wrong they were on these runs."""
    guess = costs.guessed_gpu(card)
    seconds = Seconds(*ENVIRONMENTS[ENVIRONMENT].sizes, guess)
    estimated = sum(seconds.of_rebuild(outcome.spec) for outcome in outcomes)
    slowdown = sum(outcome.seconds for outcome in outcomes) / estimated
    return Rates(
        guess.flops / slowdown,
        guess.training_overhead * slowdown,
        guess.imagining_overhead * slowdown,
        guess.sac_overhead * slowdown,
        source="",
    )


def check_gpu(plan: Plan, compute: Compute) -> None:
    """`plan` is the plan of the whole run at the thesis scale."""
    compute = preflight.usable_compute(compute, "thesis", log.info)
    hardware.use_cpu(compute.threads)
    with hardware.claim_device(wants_gpu=True, tf32=compute.tf32) as device:
        runtime = partial(Runtime, 0, device, compute.compile, compute.cuda_graphs)
        check(plan, torch.cuda.get_device_name(device), runtime)


def check(plan: Plan, card: str, runtime: Callable[[], Runtime]) -> None:
    """Write the check's page. If every run passes, also save the rates for later estimates."""
    gpu_rates.PATH.unlink(missing_ok=True)
    runs = shortened_specs(plan.config)
    _timed(runs[0], runtime())  # the first run also loads CUDA's libraries, and compiles
    outcomes = [_timed(spec, runtime()) for spec in runs]
    if failed := sum(bool(outcome.error) for outcome in outcomes):
        _write_page(card, outcomes, "The cost wasn't measured, because a run failed.")
        raise LapexError(
            f"{failed} of {len(outcomes)} runs failed the check. See {PAGE}, and try "
            "--config 'compute={cuda_graphs: false, compile: false}'."
        )
    rates = _fitted_rates(card, outcomes)
    gpu_rates.save(card, rates)
    jobs = [job for job in map(plan.job, plan.in_all(plan.files)) if job.uses_gpu()]
    whole = in_words(sum(job.estimated_seconds(rates) or 0 for job in jobs))
    _write_page(card, outcomes, f"At this speed, the whole run needs about {whole} of this card.")
    log.info("Every run passed. See %s.", PAGE)


def _write_page(card: str, outcomes: Sequence[Outcome], conclusion: str) -> None:
    rows = [
        {
            "Explorer": _name(outcome.spec),
            "Result": outcome.error.replace("|", "/") or "passed",
            "Seconds": f"{outcome.seconds:.1f}",
            "Peak memory of tensors, GB": f"{outcome.peak_gb:.2f}",
        }
        for outcome in outcomes
    ]
    paragraphs = [
        f"# GPU check: {card}",
        f"Run on {date.today()} with torch {torch.__version__}. Each explorer rebuilt its policy "
        f"once on HalfCheetah, from {outcomes[0].spec.schedule.warmup_steps:,} transitions.",
        pd.DataFrame(rows).to_markdown(index=False, disable_numparse=True),
        conclusion,
    ]
    records.write_text(PAGE, "\n\n".join(paragraphs) + "\n")
