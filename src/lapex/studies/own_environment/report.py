"""The table, the figures and the page of `explore`."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from lapex.pipeline.runs import FEWEST_RUNS
from lapex.records import Record
from lapex.report import scores as per_seed
from lapex.report import style
from lapex.report.findings import Details, Findings, Picture, digits_for, long_form
from lapex.report.layout import Column, Panel
from lapex.report.learning_curves import add_key, draw_learning_curves
from lapex.report.names import explorer_label, order
from lapex.report.scores import Score
from lapex.studies.own_environment.verdicts import planning_verdict, verdict

CURVES = {
    "model_error": "Held-out model error",
    "coverage": "Coverage, %",
    "episode_length": "Episode length",
}
"""The metrics that are measured at every checkpoint."""
BASELINES = {"random_return": "Acting at random", "idle_return": "Doing nothing"}
CAPTION = (
    "Means over seeds, with 95% intervals. For model error lower is better, and for return and "
    "coverage higher."
)
METHOD = [
    "Every tenth block of steps in every run is held out. Together they are one test set, which "
    "holds what each explorer reached in equal parts.",
    "Model error is the RMSE on that set of one kind of ensemble, trained on a run's other steps. "
    "It is in standard deviations of the change of state, so always predicting the mean scores 1.",
    "Coverage is the share of cells visited in a grid over the range that all the runs reached. "
    "With more than two state values, it is the mean over pairs of them.",
    "Episode length is the mean number of steps in the episodes that a run had finished. The "
    "best episode is the highest return among them. Terminations count the episodes that the "
    "environment ended, at a goal or in a failure.",
    "The reward only tells the explorers which terminations to avoid. Afterwards, a model of the "
    "change of state, "
    "the reward and termination is trained on all of a run's steps. The return of planning is what "
    "model-predictive control in that model earns in new, real episodes. Random actions, and "
    "actions of zero, are scored from the same start states.",
]


def _scores(run: Record) -> Iterator[Score]:
    (seed,) = run.header["seeds"]
    yield from (Score(seed, metric, value, step) for metric, step, value in run.header["scores"])
    yield from per_seed.divergences(run)


def gather(runs: list[Record]) -> pd.DataFrame:
    return per_seed.gather(runs, _scores)


def _baseline_returns(scores: pd.DataFrame, metric: str) -> pd.Series:
    """What one of the `BASELINES` earns with each seed. Every run of that seed has measured it."""
    return scores[scores.metric == metric].groupby("seed").value.mean()


def _baseline(results: pd.DataFrame, metric: str, digits: int) -> str:
    """A sentence with the return of one of the `BASELINES`, or nothing if no run measured it."""
    cells = results[results.metric == metric]
    if cells.empty:
        return ""
    cell = cells.sort_values("runs").iloc[-1]
    value, low, high = (f"{cell[key]:z,.{digits}f}" for key in ("value", "low", "high"))
    interval = f" [{low}, {high}]" if cell.low < cell.high else ""
    return f" {BASELINES[metric]} earns {value}{interval}.".replace("-", "−")


def _verdicts(scores: pd.DataFrame, baseline: str) -> list[str]:
    """The comparisons that lack a verdict share one sentence."""
    found = {title.partition(",")[0]: verdict(scores, m) for m, title in CURVES.items()}
    if (against_random := planning_verdict(scores)) and baseline:
        against_random = f"{baseline.strip()} {against_random}"
    found["Return"] = against_random
    found["The models, by return"] = verdict(scores, "planned_return")
    found["The best real episode"] = verdict(scores, "best_episode")
    lines = [f"{title}. {sentences}" for title, sentences in found.items() if sentences]
    if len(lines) < len(found):
        rest = " on the rest" if lines else ""
        lines.append(
            f"No verdict{rest}: that takes {FEWEST_RUNS} finished seeds of an explorer and of "
            "random."
        )
    return lines


def findings(runs: list[Record], by_step: bool = False) -> Findings:
    """Two narrow panels have the final results. `by_step` adds panels with every checkpoint."""
    scores, env = gather(runs), runs[0].header["problem"]
    steps = next(run.header["settings"]["checkpoints"] for run in runs if run.kind == "explored")
    results = long_form(scores)
    results["low"] = results.low.mask((results.metric == "episode_length") & (results.low < 1), 1)
    results["low"] = results.low.mask((results.metric == "terminations") & (results.low < 0), 0)
    last = results[results.step == steps[-1]]
    final = last[last.metric.isin(["model_error", "coverage"])]
    results = pd.concat([results, final.assign(metric=final.metric + "_final", step=pd.NA)])
    returns = last.value[last.metric.str.endswith("_return")]
    digits = {
        "model_error": digits_for(last.value[last.metric == "model_error"]),
        "coverage": 1,
        "episode_length": 0,
        "terminations": 1,
        "best_episode": digits_for(last.value[last.metric == "best_episode"].abs().nlargest(1)),
        "planned_return": digits_for(returns.abs().nlargest(1)),
    }

    baseline = "".join(_baseline(results, metric, digits["planned_return"]) for metric in BASELINES)

    def final_panel(title: str, **headings: str) -> Panel:
        columns = [Column(text, name, steps[-1], digits[name]) for name, text in headings.items()]
        return Panel(title, env, columns)

    panels = [
        final_panel(
            f"Each run's model after {steps[-1]:,} steps.{baseline}",
            model_error="Model error",
            planned_return="Return of planning in it",
        ),
        final_panel(
            "The exploring",
            coverage="Coverage, %",
            episode_length="Episode length",
            terminations="Terminations",
            best_episode="Best episode",
        ),
    ]
    for metric, title in CURVES.items() if by_step else ():
        columns = [Column(f"{step:,}", metric, step, digits[metric]) for step in steps]
        panels.append(Panel(f"{title}, by step", env, columns))
    return Findings(f"Exploring {env}", _verdicts(scores, baseline), CAPTION, results, panels)


def _curves(scores: pd.DataFrame) -> Picture:
    figure, (panels,) = style.subplots(1, len(CURVES), height=4.6, width=style.WIDE)
    for axes, (metric, title) in zip(panels, CURVES.items(), strict=True):
        draw_learning_curves(axes, scores, metric)
        axes.set_ylabel(title)
    style.use_log_scale(panels[0], "y")
    panels[2].set_ylim(bottom=0)
    add_key(panels[1:2])
    caption = "Thick lines are means, and thin lines are single seeds."
    return Picture("Learning curves", caption, figure)


def _returns(scores: pd.DataFrame) -> Picture:
    planned = scores[scores.metric == "planned_return"].groupby(["method", "utility"]).value
    rows = [
        (f"Model from: {explorer_label(*explorer)}", style.colour(explorer[0]), values)
        for explorer, values in sorted(planned, key=lambda item: order(*item[0]))
    ]
    rows.append(
        (
            "Random actions, without a model",
            style.ACCENT,
            _baseline_returns(scores, "random_return"),
        )
    )
    if len(idle := _baseline_returns(scores, "idle_return")):
        rows.append(("Doing nothing", style.INK, idle))
    figure, ((axes,),) = style.subplots(1, 1, height=1 + 0.4 * len(rows), width=style.WIDE)
    for place, (name, colour, values) in enumerate(rows):
        axes.scatter(values, np.full(len(values), place), color=colour, alpha=0.6, gid=name)
        axes.plot([values.mean()] * 2, [place - 0.3, place + 0.3], color=colour, linewidth=2)
    axes.set_yticks(range(len(rows)), [name for name, *_ in rows])
    axes.set(xlabel="Return for the environment's own reward", ylim=(len(rows) - 0.5, -0.5))
    return Picture("The return of planning", "Dots are seeds, and bars are their means.", figure)


def draw(runs: list[Record]) -> list[Picture]:
    style.use_style()
    scores = gather(runs)
    return [_curves(scores), _returns(scores)]


def describe(buffers: str, models: str) -> Details:
    files = {
        buffers: "Each run's transitions, with their rewards, terminations and truncations. The "
        "actions are scaled to [−1, 1]. A discrete action is 1 in its own column and −1 in the "
        "others.",
        models: "Each run's final model, for lapex.load. dynamics.npz maps a state and a scaled "
        "action to the change of state and the reward. termination.npz maps a state to whether "
        "the episode ends there.",
    }
    return Details("How the runs were scored", METHOD, files)
