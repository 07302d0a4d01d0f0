"""The leaderboard's paired ranking, and the marks on its ties."""

import numpy as np
import pytest
from scipy import stats

from lapex.report import layout, scores
from lapex.studies.survey import ranking
from lapex.studies.survey.tables import survey

SPLITS = np.array([1.0, 1, 1, 5, 5, 5])
"""How hard each seed's split is. The samplers have only the easy ones."""
EXCESS = {
    "ensemble": np.zeros(6),
    "map": np.array([0.5, 0.6, 0.5, 0.6, 0.5, 0.6]),
    "swag": np.array([0.3, -0.2, 0.3, -0.2, 0.3, -0.2]),
    "hmc": np.array([0.20, 0.21, 0.22]),
    "sgld": np.array([-0.20, -0.21, -0.22]),
}


@pytest.fixture(scope="module")
def cells():
    rows = [
        ("laptop", "boston", method, "", seed, "nll", None, SPLITS[seed] + value)
        for method, values in EXCESS.items()
        for seed, value in enumerate(values)
    ]
    return ranking.summarise(scores.as_frame(rows))


def test_an_entry_with_fewer_seeds_gains_nothing_from_easy_splits(cells):
    excess = cells[cells.metric == "excess_nll"].set_index("method")
    assert excess.value.to_dict() == pytest.approx({m: v.mean() for m, v in EXCESS.items()})
    variance = EXCESS["map"].var(ddof=1) * (1 / 6 + 25 / 60)  # 25% test rows, 60% training rows
    expected = stats.t.interval(0.95, 5, 0.55, variance**0.5)
    assert (excess.low["map"], excess.high["map"]) == pytest.approx(expected)


def test_stars_mark_the_rows_that_cant_be_told_from_the_best(cells):
    (grid,) = layout.grids(cells.assign(thesis=np.nan), survey.panels(cells))
    assert [cells[0].value for _, _, cells in grid.rows] == [
        "−0.21",
        "0.00*",
        "0.05*",
        "0.21",
        "0.55",
    ]
