from matplotlib.figure import Figure

from lapex.datasets.simulated import true_mean, true_noise
from lapex.pipeline.inputs import one_explorer, runs_of
from lapex.records import Record
from lapex.report import style

TITLE = "The simulated data"
CAPTION = (
    "The noise varies with x. Both ends and one stretch in the middle have test points but no "
    "training points. The thesis calls those test points out of distribution."
)
READS = one_explorer(runs_of(["simulated"], "predictions"), "map")


def draw(runs: list[Record]) -> Figure:
    data = runs[0].group("data")
    figure, ((noise,), (split,)) = style.subplots(2, 1, height=2.3, sharex=True, sharey=True)

    x = data["x_grid"][:, 0]
    mean, band = true_mean(x), 2 * true_noise(x)
    noise.fill_between(
        x, mean - band, mean + band, color="#e2e2e2", linewidth=0, label="± 2σ", gid="noise band"
    )
    style.dots(noise, data["x_all"], data["y_all"], "points", s=7)
    style.line(noise, x, mean, "true mean", style.ACCENT, label="true mean")
    noise.set(title="(a) All points, and the noise", ylabel="Target y")

    inside = data["in_distribution"]
    for name, x, y, colour, marker in (
        ("training points", data["x_train"], data["y_train"], "#aaaaaa", "o"),
        ("test, near them", data["x_test"][inside], data["y_test"][inside], style.INK, "o"),
        (
            "test, far from them",
            data["x_test"][~inside],
            data["y_test"][~inside],
            style.ACCENT,
            "X",
        ),
    ):
        style.dots(split, x[:, 0], y, name, colour, s=16, marker=marker, label=name)
    split.set(title="(b) The split", xlabel="Input x", ylabel="Target y")
    for axes in (noise, split):
        axes.legend(loc="upper left", borderaxespad=0, labelspacing=0.2)
    return figure
