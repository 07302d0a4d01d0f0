"""Reads each seed's scores from the runs of chapter 4."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd

from lapex.records import Record
from lapex.report import scores as per_seed
from lapex.report.scores import COLUMNS, Score
from lapex.report.statistics import KEYS, summarise
from lapex.rl.specs import BufferSpec, ExplorationSpec, TaskTransitionSpec
from lapex.support.errors import LapexError
from lapex.support.specs import Spec

Steps = Mapping[str, Sequence[int]]

SPEC_TYPES: dict[str, type[Spec]] = {
    "exploration": ExplorationSpec,
    "variant": ExplorationSpec,
    "task_transitions": TaskTransitionSpec,
}
"""The class of each kind of run's spec. The other kinds score a buffer."""
TERMINATED = 2
"""The value in a run's `ends` at a step that reached the goal. A time limit gives 1."""
TASK_ERROR_TASKS = ("flipping",)
"""The tasks in whose committed runs a lower task error goes with a higher return (Table S.11)."""
FAILED_RETURN = 100
"""A lower return on HalfCheetah is an outright failure. It is about five metres, or one flip."""


def spec_of(run: Record) -> Spec:
    """Seeds may come from different releases, whose stored specs differ until they are parsed."""
    return SPEC_TYPES.get(run.kind, BufferSpec).from_stored(run.header["settings"])


def gather(runs: Sequence[Record], coverage_steps: Steps | None = None) -> pd.DataFrame:
    """Gather per-seed scores. `coverage_steps` has each scale's steps for the maze's coverage."""
    _check_test_sets(runs)
    scores_of = partial(_scores, coverage_steps or {})
    scores = _one_row_for_sac(per_seed.gather(runs, scores_of, spec_of))
    return pd.concat([scores, _task_averages(scores)], ignore_index=True)


def gather_variants(runs: Sequence[Record]) -> pd.DataFrame:
    """Gather the per-seed scores of variants. Each variant's name stands as the problem."""

    def scores_of(run: Record) -> Iterator[Score]:
        seed, name = run.header["seeds"][0], run.header["settings"]["variant"]
        yield from per_seed.divergences(run, name)
        if not run.header["diverged"]:
            yield from (score._replace(problem=name) for score in _visits(run, seed))
            yield Score(seed, "highest_position", run["highest_position"][-1], problem=name)
            yield Score(seed, "minutes", run.header["processor_seconds"] / 60, problem=name)

    return per_seed.gather(runs, scores_of, spec_of)


def at_the_end(scores: pd.DataFrame) -> pd.DataFrame:
    """Keep the scores of each environment's last step, and the divergences."""
    last = scores.groupby(["scale", "problem"]).step.transform("max")
    return scores[scores.step.isna() | (scores.step == last) | (scores.metric == "diverged")]


def returns_by_policy(run: Record, task: str) -> np.ndarray:
    """An evaluation's returns on a task of HalfCheetah: (policies, episodes)."""
    policies = run.header["settings"]["evaluation"]["policies"]
    return run[task].astype(float).reshape(policies, -1)


def failed_percent(returns: np.ndarray) -> float:
    return 100 * float(np.mean(returns < FAILED_RETURN))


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
            for metric, value in _with_kept_tasks(values).items():
                yield Score(seed, metric, value, int(step))
    else:
        step = header["step"] if run.kind == "evaluation" else None
        yield from (Score(seed, metric, value, step) for metric, value in header["scores"].items())
        if run.kind == "evaluation":
            yield from _failures(run, seed)


def _with_kept_tasks(values: dict[str, float]) -> dict[str, float]:
    """Replace `task_error`, which a run stores as a mean over all its tasks."""
    kept = [values[name] for task in TASK_ERROR_TASKS if (name := f"task_error_{task}") in values]
    others = {metric: value for metric, value in values.items() if metric != "task_error"}
    return others | ({"task_error": float(np.mean(kept))} if kept else {})


def _failures(run: Record, seed: int) -> Iterator[Score]:
    step = run.header["step"]
    for task in ("running", "flipping"):
        if task in run.arrays:
            returns = returns_by_policy(run, task)
            yield Score(seed, f"failed_policies_{task}", failed_percent(returns.mean(1)), step)
            yield Score(seed, f"failed_episodes_{task}", failed_percent(returns), step)


def _visits(run: Record, seed: int) -> Iterator[Score]:
    """What a finished exploration reached."""
    arrivals = np.flatnonzero(run["ends"] == TERMINATED) + 1
    yield Score(seed, "coverage", run["coverage"][-1])
    yield Score(seed, "flags", len(arrivals))
    yield Score(seed, "arrived", 100.0 * bool(len(arrivals)))
    yield Score(seed, "steps_to_flag", arrivals[0] if len(arrivals) else len(run["ends"]))


def _upside_down_percent(poses: np.ndarray) -> float:
    """In how many of an episode's steps the top of the ant's torso points below the horizon."""
    _, x, y, _ = poses[:, 3:7].astype(float).T  # the torso's orientation, as a unit quaternion
    upward = 1 - 2 * (x**2 + y**2)
    return 100 * float(np.mean(upward < 0))


def _while_exploring(run: Record, seed: int, coverage_steps: Sequence[int]) -> Iterator[Score]:
    # Record the planned length, so that an earlier checkpoint isn't mistaken for the final one.
    yield Score(seed, "intended_steps", 1, run.header["settings"]["schedule"]["steps"])
    if coverage_steps and "coverage" in run.arrays:
        reached = [step for step in coverage_steps if step <= len(run["coverage"])]
        yield from (Score(seed, "coverage", run["coverage"][step - 1], step) for step in reached)
        if "poses" in run.arrays and not run.header["diverged"]:
            yield Score(seed, "upside_down", _upside_down_percent(run["poses"]))
    elif "coverage" in run.arrays and not run.header["diverged"]:
        yield from _visits(run, seed)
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
    rising = curves[~curves.metric.str.startswith(("task_error", "state_coverage", "failed_"))]
    best = cells.loc[rising.groupby(KEYS[:-1], sort=False).value.idxmax()]
    final = curves.merge(scores.groupby(study, as_index=False).step.max())
    ends = [
        part.assign(metric=part.metric + end, step=pd.NA)
        for end, part in (("_best", best), ("_final", final))
    ]
    return pd.concat([cells, *ends], ignore_index=True).astype({"step": "Int64"})
