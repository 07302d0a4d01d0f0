"""Scores that are computed from saved predictions: coverage, and resamples of the test rows."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtri

from lapex.records import Arrays, Record
from lapex.report import scores as per_seed
from lapex.report.scores import Score
from lapex.support.randomness import stream_seed

LEVEL = 95.0
"""The nominal level of the prediction intervals, in percent."""
RESAMPLES = 2000


def _finished(run: Record) -> dict[int, Arrays]:
    return {seed: saved for seed in run.header["seeds"] if (saved := run.group(seed))}


def _errors_and_variances(saved: Arrays) -> tuple[np.ndarray, np.ndarray]:
    errors = np.abs(saved["y_test"] - saved["mean"]).astype(float)
    return errors, (saved["aleatoric"] + saved["epistemic"]).astype(float)


def _by_row(saved: Arrays) -> dict[str, np.ndarray]:
    """The metrics that are means over test rows, with a value for each row that counts."""
    errors, variances = _errors_and_variances(saved)
    found = {
        "nll": (np.log(2 * np.pi * variances) + errors**2 / variances) / 2,
        "coverage": 100.0 * (errors <= ndtri(0.5 + LEVEL / 200) * np.sqrt(variances)),
    }
    if (inside := saved.get("in_distribution")) is None:
        return found
    parts = {"": slice(None), "_in": inside, "_out": ~inside}
    return {name + end: v[rows] for name, v in found.items() for end, rows in parts.items()}


def coverages(runs: Sequence[Record]) -> pd.DataFrame:
    """Each seed's percentage of test rows inside their prediction intervals."""

    def scores_of(run: Record) -> Iterator[Score]:
        for seed, saved in _finished(run).items():
            for metric, values in _by_row(saved).items():
                if metric.startswith("coverage"):
                    yield Score(seed, metric, values.mean())

    return per_seed.gather(runs, scores_of)


def resampled_rows(count: int) -> np.ndarray:
    """Row numbers (resamples, count), drawn with replacement. Every method gets the same ones."""
    random = np.random.default_rng(stream_seed(0, "test rows", count))
    return random.integers(count, size=(RESAMPLES, count))


def _ause_sums(saved: Arrays) -> np.ndarray:
    """`lapex.metrics.sparsification.ause_sum` for all the resamples at once."""
    errors, variances = _errors_and_variances(saved)
    rows = resampled_rows(len(errors))
    by_variance = np.take_along_axis(errors[rows], variances[rows].argsort(), 1)
    gaps = (by_variance - np.sort(errors[rows])).cumsum(1) / np.arange(1, len(errors) + 1)
    return np.trapezoid(gaps[:, :-1])


def resamples(runs: Sequence[Record]) -> pd.DataFrame:
    """Each metric's mean over seeds, for each resample. The column `seed` numbers the resamples."""
    frames = [per_seed.as_frame([])]
    for run in runs:
        if seeds := list(_finished(run).values()):
            by_row = list(map(_by_row, seeds))
            found = {"ause_sum": np.mean([_ause_sums(saved) for saved in seeds], 0)}
            for metric in by_row[0]:
                values = np.mean([scores[metric] for scores in by_row], 0)
                found[metric] = values[resampled_rows(len(values))].mean(1)
            names = {key: run.header[key] for key in ("scale", "problem", "method", "utility")}
            frame = pd.DataFrame(found).rename_axis("seed").reset_index()
            frames.append(frame.melt("seed", var_name="metric").assign(**names))
    return pd.concat(frames, ignore_index=True).astype(per_seed.COLUMNS)
