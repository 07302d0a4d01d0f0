import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lapex.datasets.simulated import true_mean
from lapex.records import Arrays, Record
from lapex.report import style
from lapex.report.bands import draw_bands
from lapex.studies.survey import plots
from lapex.studies.survey.scores import is_plain_hmc, under_shared_prior

TITLE = "Every method's bands, beside HMC's"
CAPTION = (
    "The first seed. The dark band is two aleatoric deviations, and the pale one adds the "
    "epistemic variance. The black line is the true mean, and the dotted ones bound HMC's band. "
    "The distance is the 2-Wasserstein one between Gaussians, as a mean along x and over seeds. "
    "The fits are untuned and have HMC's prior. One that can't have it is tuned, and not compared. "
    "HMC is only as good a standard as its mixing, which the leaderboard gives for its tuned fit. "
    "There are no training points at the two ends, or between x = 1 and 3."
)
READS = plots.LEADERBOARD


def draw(runs: list[Record]) -> Figure:
    entries = plots.entries(runs, "simulated")
    distances = plots.mean_scores(runs, "simulated").get("hmc_distance", pd.Series()).dropna()
    hmc = next((_first_band(run) for run, _ in entries if is_plain_hmc(run)), None)
    figure, panels = plots.small_multiples([run for run, _ in entries], 1.4)
    for axes, (run, (tuned, *_)) in zip(panels, entries, strict=True):
        band, note = _first_band(run) or tuned, "" if _first_band(run) else "not compared"
        draw_bands(axes, band["x"], band, style.colour(run.header["method"]))
        axes.plot(band["x"], true_mean(band["x"]), color=style.INK, linewidth=0.6)
        if hmc:
            half_width = 2 * np.sqrt(hmc["aleatoric"] + hmc["epistemic"])
            for edge in (hmc["mean"] - half_width, hmc["mean"] + half_width):
                axes.plot(hmc["x"], edge, ":", color=style.INK, linewidth=0.8)
        if (entry := (run.header["method"], run.header["utility"])) in distances:
            note = f"{distances[entry]:.2f} from HMC"
        backing = {"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 1}
        axes.text(
            0.5,
            0.04,
            note,
            ha="center",
            size=style.SMALL_TEXT,
            transform=axes.transAxes,
            bbox=backing,
        )
        axes.set_ylim(-17, 17)
    figure.supxlabel("Input x")
    figure.supylabel("Target y")
    return figure


def _first_band(run: Record) -> Arrays | None:
    return next(iter(under_shared_prior(run).values()), None)
