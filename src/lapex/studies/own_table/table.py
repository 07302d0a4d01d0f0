"""The table and the verdict of `compare`."""

from collections.abc import Iterator

import pandas as pd

from lapex.datasets.splits import TRAINING_SHARE
from lapex.metrics.classification import class_scores
from lapex.metrics.regression import all_scores
from lapex.records import Arrays, Record
from lapex.reporting import scores as per_seed
from lapex.reporting.findings import Findings, digits_for, join_with_and, long_form
from lapex.reporting.layout import Column, Panel
from lapex.reporting.scores import Score
from lapex.reporting.statistics import FEWEST_RUNS, paired_effect
from lapex.studies.own_table.row_predictions import row_predictions

TEST_SHARE = 1 - TRAINING_SHARE
SUFFIXES = {"random": "", "gap": "_gap"}
REGRESSION_CAPTION = (
    "Means over splits with 95% intervals, in the target's units. Lower is better, except that "
    "coverage should be near 95. AUSE is relative to the mean error."
)
CLASSIFICATION_CAPTION = (
    "Means over splits with 95% intervals. Lower is better, except for accuracy. ECE and SCE come "
    "out too high on a small test set, so compare them only with one another."
)
SPLITS_CAPTION = (
    "Random splits test on a tenth of the rows, and their intervals allow for the rows that they "
    "share (Nadeau and Bengio 2003). A gap split tests on the middle third of one feature (Foong "
    "et al. 2019). Times are for one split, on one core."
)


def _quality(saved: Arrays, column: int) -> dict[str, float]:
    if "probabilities" in saved:
        return class_scores(saved["y_test"][:, 0], saved["probabilities"])
    variance = saved["aleatoric"] + saved["epistemic"]
    return all_scores(*(a[:, column] for a in (saved["y_test"], saved["mean"], variance)))


def _scores(run: Record) -> Iterator[Score]:
    """A run's scores, with the name of each target in the `problem` column."""
    header, suffix = run.header, SUFFIXES[run.header["settings"]["part"]]
    for column, target in enumerate(header["targets"]):
        yield from per_seed.divergences(run, target)
        for seed in header["seeds"]:
            if saved := run.group(seed):
                found = _quality(saved, column) | header.get("diagnostics", {}).get(str(seed), {})
                found["fit_seconds"], found["predict_seconds"] = saved["seconds"]
                yield from (Score(seed, k + suffix, v, problem=target) for k, v in found.items())


def gather(runs: list[Record]) -> pd.DataFrame:
    return per_seed.gather(runs, _scores)


def verdict(scores: pd.DataFrame) -> str:
    """Recommend the method with the lowest NLL on one target, or report a statistical tie."""
    finished = scores[~scores.method.isin(scores.method[scores.metric == "diverged"])]
    nll = finished[finished.metric == "nll"].pivot(index="seed", columns="method", values="value")
    if nll.shape[1] == 1 < scores.method.nunique():
        return f"Use {nll.columns[0]}. Every other method diverged."
    if nll.shape[1] < 2 or len(nll) < FEWEST_RUNS:
        return f"No verdict: that takes two methods that finish {FEWEST_RUNS} random splits."
    nll = nll[nll.mean().sort_values().index]
    best = nll.columns[0]
    others = nll.columns[1:]
    excess = {method: paired_effect(nll[method] - nll[best], 1, TEST_SHARE) for method in others}
    tied = [best, *(method for method in others if excess[method].low <= 0)]
    means = finished.groupby(["metric", "method"]).value.mean()

    in_gaps = means["nll_gap"].idxmin() if "nll_gap" in means else None
    if len(tied) == 1:
        text = f"Use {best}. Its NLL on random splits is clearly the lowest."
    else:
        text = (
            f"A tie on random splits: {join_with_and(tied)}. The first has the lowest NLL, "
            "but not by more than chance. The quickest of them is "
            f"{means['fit_seconds'][tied].idxmin()}."
        )
    return text + (f" Across gaps in the data, {in_gaps} has the lowest NLL." if in_gaps else "")


def _panels(results: pd.DataFrame, target: str, gaps: list[str]) -> Iterator[Panel]:
    cells = results[results.problem == target]
    digits = digits_for(cells.value[cells.metric == "crps"])
    titles = {"": "random splits", "_gap": f"gap splits ({', '.join(gaps)})"}
    columns = [("Accuracy, %", "accuracy", 1), ("RMSE", "rmse", digits), ("NLL", "nll", 2)]
    columns += [("Brier", "brier", 3), ("ECE, %", "ece", 1), ("SCE, %", "sce", 1)]
    columns += [("CRPS", "crps", digits), ("Coverage, %", "coverage", 1), ("AUSE", "ause", 2)]
    columns.append(("Fit, s", "fit_seconds", 1))
    for suffix, title in titles.items():  # the other task's columns are empty, and so left out
        shown = [Column(name, metric + suffix, digits=d) for name, metric, d in columns]
        yield Panel(f"{target}: {title}", target, shown)


def findings(runs: list[Record], source: str) -> Findings:
    scores, targets = gather(runs), runs[0].header["targets"]
    in_gaps = scores.metric.str.endswith("_gap")
    results = pd.concat([long_form(scores[~in_gaps], TEST_SHARE), long_form(scores[in_gaps])])
    gaps = max(run.header["settings"]["gaps"] for run in runs)
    caption = CLASSIFICATION_CAPTION if runs[0].header.get("classes") else REGRESSION_CAPTION
    return Findings(
        f"Predicting {join_with_and(targets)} in {source}",
        [f"{t}: " * (len(targets) > 1) + verdict(scores[scores.problem == t]) for t in targets],
        f"{caption} {SPLITS_CAPTION}",
        results,
        [panel for target in targets for panel in _panels(results, target, gaps)],
    )


def held_out_predictions(runs: list[Record]) -> pd.DataFrame:
    """Each method's prediction for each test row of each split."""
    parts = []
    for run in runs:
        header, gaps = run.header, run.header["settings"]["gaps"]
        for seed in filter(run.group, header["seeds"]):
            split = f"gap in {gaps[seed]}" if gaps else f"random {seed}"
            rows = row_predictions(
                header["method"], header["targets"], run.group(seed), header.get("classes", ())
            )
            parts.append(rows.sort_values("row", kind="stable").assign(split=split))
    return pd.concat(parts) if parts else pd.DataFrame(columns=["row"])
