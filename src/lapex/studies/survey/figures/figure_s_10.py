from matplotlib.figure import Figure

from lapex.records import Record
from lapex.report import style
from lapex.studies.survey import plots

TITLE = "The two parts of the predictive entropy"
CAPTION = (
    "Mutual information is the members' disagreement, and should grow on unfamiliar classes. DUQ "
    "and DDU are left out, since their epistemic scores are no part of the entropy."
)
READS = plots.LEADERBOARD
TITLES = {"in": "Test digits", "out": "Unfamiliar digits"}


def draw(runs: list[Record]) -> Figure:
    table = plots.mean_scores(runs, "digits")
    if "epistemic_in" not in table:
        raise style.NothingToDraw("Not run")
    table = table.dropna(subset="epistemic_in")
    figure, (panels,) = style.subplots(1, 2, 1.5 + 0.16 * len(table), sharex=True, sharey=True)
    for axes, (end, title) in zip(panels, TITLES.items(), strict=True):
        parts = {
            f"aleatoric_{end}": ("Expected entropy", style.FAINT),
            f"epistemic_{end}": ("Mutual information", style.colour("ensemble")),
        }
        plots.stacked_bars(axes, table, parts)
        axes.set(title=title, xlabel="Entropy, nats")
    style.key_above(figure, panels[0], columns=2)
    return figure
