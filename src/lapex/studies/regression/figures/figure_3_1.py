"""Laplace's method in one dimension, on the skewed density g(θ) = θ⁴ exp(−2θ)."""

import numpy as np
from matplotlib.figure import Figure

from lapex.pipeline.inputs import no_runs
from lapex.records import Record
from lapex.report import style

TITLE = "Laplace's method in one dimension"
CAPTION = (
    "Laplace's method replaces the logarithm of a density g by the parabola that has its height "
    "and its curvature H at the peak. The result is a Gaussian, which fits near the peak and "
    "misses the skew."
)
READS = no_runs


def draw(runs: list[Record]) -> Figure:
    theta = np.linspace(0.15, 6, 1171)
    log_g = 4 * np.log(theta) - 2 * theta
    curvature = -np.gradient(np.gradient(log_g, theta), theta)
    peak = log_g.argmax()
    quadratic = log_g[peak] - curvature[peak] * (theta - theta[peak]) ** 2 / 2
    steps = {
        "(a) Find the peak": (np.exp(log_g), None),
        "(b) Expand the log there": (log_g, quadratic),
        "(c) Fix the curvature H": (curvature, np.full_like(theta, curvature[peak])),
        "(d) Exponentiate": (np.exp(log_g), np.exp(quadratic)),
    }
    figure, grid = style.subplots(2, 2, height=1.8)
    for axes, (title, (exact, approximate)) in zip(grid.flat, steps.items(), strict=True):
        style.line(axes, theta, exact, "exact")
        if approximate is not None:
            style.line(axes, theta, approximate, "Laplace", style.colour("laplace_full"), ls="--")
        axes.plot(theta[peak], exact[peak], "o", color=style.ACCENT, gid="MAP")
        axes.set(title=title, xlabel="θ")
    for axes, name in zip(grid.flat, ("g(θ)", "log g(θ)", "H(θ)", "g(θ)"), strict=True):
        axes.set_ylabel(name)
    grid[1, 0].set_ylim(0, 4 * curvature[peak])
    names = ["exact", "Laplace", "the peak"]
    figure.legend(grid[1, 1].lines, names, loc="outside upper center", ncols=3)
    return figure
