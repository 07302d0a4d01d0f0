"""The pictures of chapter 4 show typical runs, and agree with the tables."""

import numpy as np
import pytest
from helpers import ROOT

from lapex import records
from lapex.app.catalogue import make_plan
from lapex.records import Record
from lapex.report import table_files
from lapex.report.names import explorer_label
from lapex.studies.exploration import typical
from lapex.studies.exploration.figures import figure_4_5, figure_4_7, figure_4_8


def committed(module, monkeypatch):
    monkeypatch.chdir(ROOT)
    paths = make_plan(ROOT, {}, has_gpu=False).paths("reference", module.READS)
    return [records.read(path) for path in paths]


def maze_run(method, utility, coverage):
    header = {"method": method, "utility": utility, "diverged": []}
    return Record("exploration", header, {"coverage": np.array([0, coverage])})


def test_the_maze_is_shown_by_median_runs_and_the_best_mean():
    coverages = {
        ("laplace_subnet_mc", "renyi"): [30, 50, 40],
        ("ensemble", "entropy"): [70, 60, 65],
        ("dropout", "renyi"): [99, 20, 20],
        ("random", ""): [10, 35, 20],
    }
    runs = [maze_run(*explorer, value) for explorer, own in coverages.items() for value in own]
    assert [run["coverage"][-1] for run in typical.maze_runs(runs).values()] == [40, 65, 20]
    assert [run["coverage"][-1] for run in typical.maze_runs(runs[:3]).values()] == [40]


def test_the_flip_is_neither_the_first_seeds_nor_the_best():
    runs = [
        Record("evaluation", {}, {"flipping": np.array(returns), "poses_flipping": np.zeros(1)})
        for returns in ([50, 400], [900, 380], [410, 420])
    ]
    assert typical.median_episode(runs, "flipping") is runs[2]
    assert figure_4_7.middle_turn(np.linspace(0, 5, 101)) == (40, 60)
    assert figure_4_7.middle_turn(np.linspace(0, 0.6, 101)) == (0, 100)


def test_the_maps_of_uncertainty_share_one_scale(monkeypatch):
    figure = figure_4_5.draw(committed(figure_4_5, monkeypatch))
    limits = [image.get_clim() for axes in figure.axes for image in axes.images]
    assert len(limits) == 9 and len(set(limits)) == 1


def test_each_learning_curve_is_in_the_legend_and_ends_at_the_tables_value(monkeypatch):
    figure = figure_4_8.draw(committed(figure_4_8, monkeypatch))
    table = table_files.read(ROOT / "results/reference/tables/table_4_4.csv")
    endings = {"average_final": "", "average_own_final": ", own policy"}
    final = {
        explorer_label(cell.method, cell.utility) + endings[cell.metric]: cell.value
        for cell in table[table.metric.isin(endings)].itertuples()
    }
    for axes in figure.axes[-2:]:
        means = {line.get_gid(): line for line in axes.lines if "seed" not in line.get_gid()}
        named = [text.get_text().replace("\n", " ") for text in axes.get_legend().get_texts()]
        assert means and sorted(named) == sorted(means)
        for name, line in means.items():
            assert line.get_ydata()[-1] == pytest.approx(final[name])
