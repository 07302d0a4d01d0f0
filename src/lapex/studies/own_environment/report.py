"""The table, the verdict, the figure and the page of `explore`."""

from collections.abc import Iterator

import pandas as pd

from lapex.records import Record
from lapex.reporting import scores as per_seed
from lapex.reporting import style
from lapex.reporting.findings import Details, Findings, Picture, digits_for, long_form
from lapex.reporting.layout import Column, Panel
from lapex.reporting.learning_curves import add_key, draw_learning_curves
from lapex.reporting.names import explorer_label
from lapex.reporting.scores import Score
from lapex.reporting.statistics import FEWEST_RUNS, paired_effect

METRICS = {"model_error": "Held-out model error", "coverage": "Coverage, %"}
CAPTION = (
    "By exploration step, as means over seeds with 95% intervals. For model error lower is better, "
    "and for coverage higher."
)
METHOD = [
    "Every tenth block of steps in every run is held out. Together they are one test set, which "
    "holds what each explorer reached in equal parts.",
    "Model error is the RMSE on that set of one kind of ensemble, trained on a run's other steps. "
    "It is in standard deviations of the change of state, so always predicting the mean scores 1.",
    "Coverage is the share of cells visited in a grid over the range that all the runs reached. "
    "With more than two state values, it is the mean over pairs of them.",
    "The environment's own reward plays no part.",
]


def _scores(run: Record) -> Iterator[Score]:
    (seed,) = run.header["seeds"]
    yield from (Score(seed, metric, value, step) for metric, step, value in run.header["scores"])
    yield from per_seed.divergences(run)


def gather(runs: list[Record]) -> pd.DataFrame:
    return per_seed.gather(runs, _scores)


def verdict(scores: pd.DataFrame, metric: str) -> str:
    """Compare each explorer with random actions at the last checkpoint, paired by seed."""
    last = scores[(scores.metric == metric) & (scores.step == scores.step.max())]
    final = last.pivot(index="seed", columns=["method", "utility"], values="value").dropna(axis=1)
    if len(final) < FEWEST_RUNS or ("random", "") not in final or final.shape[1] < 2:
        return f"No verdict: that takes {FEWEST_RUNS} finished seeds of an explorer and of random."
    gains = final.drop(columns=[("random", "")]).sub(final["random", ""], axis=0)
    gains = -gains if metric == "model_error" else gains
    effects = {key: paired_effect(gains[key]) for key in gains.mean().sort_values().index[::-1]}
    groups = {
        "Better than random actions": [key for key, e in effects.items() if e.low > 0],
        "Worse than random actions": [key for key, e in effects.items() if e.high < 0],
        "Tied with random actions": [key for key, e in effects.items() if e.low <= 0 <= e.high],
    }
    return " ".join(
        f"{heading}: {'; '.join(explorer_label(*key) for key in keys)}."
        for heading, keys in groups.items()
        if keys
    )


def findings(runs: list[Record]) -> Findings:
    scores, env = gather(runs), runs[0].header["problem"]
    results, steps = long_form(scores), runs[0].header["settings"]["checkpoints"]
    last = results[(results.step == steps[-1]) & results.metric.isin(METRICS)]
    results = pd.concat([results, last.assign(metric=last.metric + "_final", step=pd.NA)])
    digits = {"model_error": digits_for(last.value[last.metric == "model_error"]), "coverage": 1}
    return Findings(
        f"Exploring {env}",
        [f"{title.partition(',')[0]}. {verdict(scores, m)}" for m, title in METRICS.items()],
        CAPTION,
        results,
        [
            Panel(title, env, [Column(f"{step:,}", metric, step, digits[metric]) for step in steps])
            for metric, title in METRICS.items()
        ],
    )


def draw(runs: list[Record]) -> list[Picture]:
    style.use_style()
    figure, (panels,) = style.subplots(1, 2, height=4.6)
    for axes, (metric, title) in zip(panels, METRICS.items(), strict=True):
        draw_learning_curves(axes, gather(runs), metric)
        axes.set_ylabel(title)
    panels[0].set_yscale("log")
    add_key(panels[:1])
    caption = "Thick lines are means, thin lines are single seeds, and bands span the seeds."
    return [Picture("Learning curves", caption, figure)]


def describe(buffers: str) -> Details:
    files = {buffers: "Each run's transitions, with its actions scaled to [−1, 1]."}
    return Details("How the runs were scored", METHOD, files)
