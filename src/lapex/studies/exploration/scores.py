"""Reads each seed's scores from the runs of chapter 4."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd

from lapex.errors import LapexError
from lapex.records import Record
from lapex.reporting import scores as per_seed
from lapex.reporting.scores import COLUMNS, Score
from lapex.reporting.statistics import KEYS, summarise

Steps = Mapping[str, Sequence[int]]

TERMINATED = 2
"""The value in a run's `ends` at a step that reached the goal. A time limit gives 1."""


def gather(runs: Sequence[Record], coverage_steps: Steps | None = None) -> pd.DataFrame:
    """Gather per-seed scores. `coverage_steps` has each scale's steps for the maze's coverage."""
    _check_test_sets(runs)
    scores = _one_row_for_sac(per_seed.gather(runs, partial(_scores, coverage_steps or {})))
    return pd.concat([scores, _task_averages(scores)], ignore_index=True)


def _check_test_sets(runs: Sequence[Record]) -> None:
    test_sets: dict[tuple[str, str], str] = {}
    for header in (run.header for run in runs if "test_set" in run.header):
        scale, problem = header["scale"], header["problem"]
        if test_sets.setdefault((scale, problem), header["test_set"]) != header["test_set"]:
            raise LapexError(
                f"The {scale} runs on {problem} were scored on different task transitions, so they "
                "can't be compared. Rerun the older ones, or remove them."
            )


def _scores(coverage_steps: Steps, run: Record) -> Iterator[Score]:
    header, seed = run.header, run.header["seeds"][0]
    yield from per_seed.divergences(run)
    if run.kind == "exploration":
        yield from _while_exploring(run, seed, coverage_steps.get(header["scale"], ()))
    elif run.kind == "task_transitions":  # each episode counts as a seed
        for task, returns in header["returns"].items():
            yield from (Score(n, f"{task}_simulator", value) for n, value in enumerate(returns))
    elif run.kind == "task_error":
        for step, values in header["scores"].items():
            yield from (Score(seed, metric, value, int(step)) for metric, value in values.items())
    else:
        step = header["step"] if run.kind == "evaluation" else None
        yield from (Score(seed, metric, value, step) for metric, value in header["scores"].items())


def _while_exploring(run: Record, seed: int, coverage_steps: Sequence[int]) -> Iterator[Score]:
    # Record the planned length, so that an earlier checkpoint isn't mistaken for the final one.
    yield Score(seed, "intended_steps", 1, run.header["settings"]["schedule"]["steps"])
    if coverage_steps and "coverage" in run.arrays:
        reached = [step for step in coverage_steps if step <= len(run["coverage"])]
        yield from (Score(seed, "coverage", run["coverage"][step - 1], step) for step in reached)
    elif "coverage" in run.arrays and not run.header["diverged"]:
        arrivals = np.flatnonzero(run["ends"] == TERMINATED) + 1
        yield Score(seed, "coverage", run["coverage"][-1])
        yield Score(seed, "flags", len(arrivals))
        yield Score(seed, "arrived", 100.0 * bool(len(arrivals)))
        yield Score(seed, "steps_to_flag", arrivals[0] if len(arrivals) else len(run["ends"]))
    elif "own_return" in run.arrays:
        for step, value in zip(run["snapshot_steps"], run["own_return"], strict=True):
            yield Score(seed, f"{run.header['utility']}_own", value, step)


def _one_row_for_sac(scores: pd.DataFrame) -> pd.DataFrame:
    """Merge model-free SAC's runs, one per task, by averaging the metrics that both have."""
    utilities = scores.utility.mask(scores.method == "sac", "")
    scores = scores.assign(utility=utilities).drop_duplicates()
    is_shared = (scores.method == "sac") & scores.metric.isin(["task_error", "state_coverage"])
    means = scores[is_shared].groupby(list(COLUMNS)[:-1], as_index=False).value.mean()
    return pd.concat([scores[~is_shared], means], ignore_index=True).astype(COLUMNS)


def _task_averages(scores: pd.DataFrame) -> pd.DataFrame:
    """Compute each `average…` metric as the mean of `running…` and `flipping…`."""
    keys = [column for column in COLUMNS if column != "value"]
    running, flipping = (
        part.assign(metric=part.metric.str.replace(task, "average"))
        for task in ("running", "flipping")
        for part in [scores[scores.metric.str.startswith(task)]]
    )
    both = running.merge(flipping, on=keys)
    return both[keys].assign(value=(both.value_x + both.value_y) / 2)


def with_best_and_final(scores: pd.DataFrame) -> pd.DataFrame:
    """Summarise, and add each mean curve's final point and (for the thesis's metrics) best."""
    cells, study = summarise(scores), ["scale", "problem"]
    curves = cells[cells.step.notna()].sort_values("step")
    rising = curves[~curves.metric.str.startswith(("task_error", "state_coverage"))]
    best = cells.loc[rising.groupby(KEYS[:-1], sort=False).value.idxmax()]
    final = curves.merge(scores.groupby(study, as_index=False).step.max())
    ends = [
        part.assign(metric=part.metric + end, step=pd.NA)
        for end, part in (("_best", best), ("_final", final))
    ]
    return pd.concat([cells, *ends], ignore_index=True).astype({"step": "Int64"})
