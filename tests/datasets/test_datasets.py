"""The expected values are those of the thesis author's notebooks."""

import pytest

from lapex.datasets import boston, simulated


def test_simulated_is_the_thesis_split():
    data = simulated.split()
    assert (len(data["x_train"]), len(data["x_test"])) == (353, 113)
    assert (data["x_train"][0, 0], data["y_train"][0]) == pytest.approx(
        (4.18568, 0.35296), abs=1e-5
    )
    assert (~data["in_distribution"]).sum() == 41
    assert data["y_test"].mean() == pytest.approx(-0.30664, abs=1e-5)


def test_boston_is_the_thesis_split():
    data = boston.split()
    assert (data["x_train"].shape, data["x_test"].shape) == ((379, 13), (127, 13))
    assert data["y_test"][:3] == pytest.approx([28.4, 31.1, 23.5])


@pytest.mark.parametrize("module", [simulated, boston])
def test_fresh_splits_differ_and_keep_test_rows_out_of_training(module):
    first, second = module.split(1), module.split(2)
    assert (first["y_test"] != second["y_test"]).any()
    assert {*map(tuple, first["x_train"])}.isdisjoint(map(tuple, first["x_test"]))
