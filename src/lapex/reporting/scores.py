"""Gathers per-run files into one long table with a row for each seed's score."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from lapex import records
from lapex.errors import LapexError
from lapex.jobs.harness import Job
from lapex.records import Record
from lapex.registry import TASK_PLANNER
from lapex.reporting import survey

COLUMNS = {
    **dict.fromkeys(["scale", "problem", "method", "utility"], "str"),
    "seed": "int64",
    "metric": "str",
    "step": "Int64",
    "value": "float64",
}

Score = tuple[int, str, int | None, float]
"""Seed, metric, step and value."""


def aggregate(job: Job) -> None:
    write(job.output[0], map(records.read, job.input), job.params.steps, job.params.seeds)


def write(
    path: records.PathLike,
    runs: Iterable[Record],
    coverage_steps: Mapping[str, Sequence[int]],
    seeds: Sequence[int],
) -> None:
    """If any `seeds` are given, only their scores are kept."""
    scores = gather(runs, coverage_steps)
    if seeds:
        scores = scores[scores.seed.isin(seeds) | (scores.method == TASK_PLANNER)]
    records.write_text(path, scores.to_csv(index=False))


def read(path: records.PathLike) -> pd.DataFrame:
    missing = {"step": [""], "value": [""]}
    return pd.read_csv(path, dtype=COLUMNS, keep_default_na=False, na_values=missing)


def as_frame(rows: Sequence[tuple[object, ...]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS).drop_duplicates()


def gather(
    runs: Iterable[Record], coverage_steps: Mapping[str, Sequence[int]] | None = None
) -> pd.DataFrame:
    """`coverage_steps` gives, by scale, the steps to read the coverage at."""
    rows: list[tuple[object, ...]] = []
    settings: dict[tuple[str, ...], object] = {}
    entries = []
    for run in runs:
        header = run.header
        scale, problem, method, utility = (header[key] for key in list(COLUMNS)[:4])
        cell = scale, problem, method, utility, run.kind
        if settings.setdefault(cell, header["settings"]) != header["settings"]:
            raise LapexError(
                f"The {scale} {run.kind} runs of {method} {utility} on {problem} have different "
                "settings, so they can't be averaged. Rerun the older ones, or remove them."
            )
        if "test_set" in header and (
            settings.setdefault((scale, problem), header["test_set"]) != header["test_set"]
        ):
            raise LapexError(
                f"The {scale} runs on {problem} were scored on different task transitions, so they "
                "can't be compared. Rerun the older ones, or remove them."
            )
        if run.kind == "survey":
            entries.append(run)
            continue
        shown = "" if method == "sac" else utility  # its runs for the two tasks make one row
        steps = (coverage_steps or {}).get(scale, ())
        rows += [(scale, problem, method, shown, *score) for score in _scores(run, steps)]
    scores = _one_row_for_sac(as_frame([*rows, *survey.score_rows(entries)]))
    return pd.concat([scores, _task_averages(scores)], ignore_index=True)


def _scores(run: Record, coverage_steps: Sequence[int]) -> Iterator[Score]:
    header, seed = run.header, run.header["seeds"][0]
    yield from ((event["seed"], "diverged", event["step"], 1) for event in header["diverged"])
    if run.kind == "exploration":  # so that no earlier checkpoint can pass for the final one
        yield seed, "planned", header["settings"]["schedule"]["steps"], 1
    if run.kind in ("metrics", "benchmark"):  # a benchmark's rounds stand in for seeds
        for name, values in header["scores"].items():
            yield from ((int(name), metric, None, value) for metric, value in values.items())
    elif run.kind == "task_transitions":  # its episodes stand in for seeds
        for task, returns in header["returns"].items():
            yield from ((n, f"{task}_simulator", None, value) for n, value in enumerate(returns))
    elif run.kind == "task_error":
        for name, values in header["scores"].items():
            yield from ((seed, metric, int(name), value) for metric, value in values.items())
    elif run.kind != "exploration":
        step = header["step"] if run.kind == "evaluation" else None
        yield from ((seed, metric, step, value) for metric, value in header["scores"].items())
    elif coverage_steps and "coverage" in run.arrays:
        reached = [step for step in coverage_steps if step <= len(run["coverage"])]
        yield from ((seed, "coverage", step, run["coverage"][step - 1]) for step in reached)
    elif "coverage" in run.arrays and not header["diverged"]:
        yield seed, "coverage", None, run["coverage"][-1]
        arrivals = np.flatnonzero(run["ends"] == 2) + 1
        yield seed, "flags", None, len(arrivals)
        yield seed, "arrived", None, 100.0 * bool(len(arrivals))
        yield seed, "steps_to_flag", None, arrivals[0] if len(arrivals) else len(run["ends"])
    elif "own_return" in run.arrays:
        for step, value in zip(run["snapshot_steps"], run["own_return"], strict=True):
            yield seed, f"{header['utility']}_own", step, value


def _one_row_for_sac(scores: pd.DataFrame) -> pd.DataFrame:
    """Model-free SAC has a run for each task. A metric that both have becomes their mean."""
    is_shared = (scores.method == "sac") & scores.metric.isin(["task_error", "state_coverage"])
    means = scores[is_shared].groupby(list(COLUMNS)[:-1], as_index=False).value.mean()
    return pd.concat([scores[~is_shared], means], ignore_index=True).astype(COLUMNS)


def _task_averages(scores: pd.DataFrame) -> pd.DataFrame:
    """For each seed and step, `average…` is the mean of `running…` and `flipping…`."""
    keys = [column for column in COLUMNS if column != "value"]
    running, flipping = (
        part.assign(metric=part.metric.str.replace(task, "average"))
        for task in ("running", "flipping")
        for part in [scores[scores.metric.str.startswith(task)]]
    )
    both = running.merge(flipping, on=keys)
    return both[keys].assign(value=(both.value_x + both.value_y) / 2)
