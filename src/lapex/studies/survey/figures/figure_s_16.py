import numpy as np
from matplotlib.figure import Figure

from lapex.records import Record
from lapex.report import style
from lapex.studies.survey import plots

TITLE = "Ambiguous or unfamiliar"
CAPTION = (
    "DDU, trained on clean and on blended digits. A blend should have high entropy and ordinary "
    "density, and a digit of a held-out class low density. The dots are the first seed's, and the "
    "AUROCs are means over seeds."
)
READS = plots.experiment("blends")
KINDS = {"clean": style.colour("map"), "blended": style.colour("dropout")}
KINDS["unfamiliar"] = style.colour("ensemble")


def draw(runs: list[Record]) -> Figure:
    seeds = plots.seeds_of(runs)
    figure, ((examples, axes),) = style.subplots(1, 2, 3.6, width_ratios=(1, 3))
    first = seeds[0]
    rows = [np.hstack(list(first[f"{kind}.images"].reshape(-1, 14, 14))) for kind in KINDS]
    examples.imshow(np.vstack(rows), "Greys")
    examples.set(xticks=[], frame_on=False)
    examples.set_yticks([7, 21, 35], map(str.title, KINDS))
    for kind, colour in KINDS.items():
        points = first[f"{kind}.aleatoric"], 1 + first[f"{kind}.epistemic"]
        axes.scatter(*points, s=12, color=colour, alpha=0.6, lw=0, label=kind.title(), gid=kind)
    by_entropy, by_density = (
        np.mean([arrays[f"auroc.{part}"] for arrays in seeds])
        for part in ("aleatoric", "epistemic")
    )
    axes.set(
        xlabel="Softmax entropy, nats", ylabel="1 + shortfall in log density, nats", yscale="log"
    )
    axes.set_title(
        f"AUROC of unfamiliar against blended:\n{by_density:.0f}% by density, "
        f"{by_entropy:.0f}% by entropy"
    )
    style.key_above(figure, axes, columns=3)
    return figure
