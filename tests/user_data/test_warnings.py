"""The warnings about a table: awkward values, and rows that random splits would flatter."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes, load_wine

from lapex.user_data import user_table
from lapex.user_data.options import TableOptions
from lapex.user_data.roles import Roles

ROWS = 120


def plain():
    return pd.DataFrame(np.random.default_rng(0).normal(size=(ROWS, 4)), columns=[*"abc", "y"])


def with_cells(column, rows, value):
    frame = plain()
    frame.loc[rows, column] = value
    return frame


def in_groups(name, labels):
    frame = plain()
    frame[[*"abc"]] = frame[[*"abc"]].to_numpy()[np.arange(ROWS) % 12] + frame[[*"abc"]] / 100
    return frame.assign(**{name: np.array(labels)[np.arange(ROWS) % 12]})


@pytest.fixture
def warnings_of(tmp_path):
    def call(frame, drop=(), **roles):
        frame.to_csv(tmp_path / "t.csv", index=False)
        options = TableOptions(data=str(tmp_path / "t.csv"), target="y", drop=drop)
        return " ".join(user_table.load(options, Roles(**roles)).warnings)

    return call


@pytest.mark.parametrize(
    ("frame", "expected"),
    [
        (with_cells("b", 3, 4321), "'b' holds 4321 in row 5, while half"),
        (with_cells("y", 3, -800), "'y' holds -800 in row 5, while half"),
        (with_cells("a", 0, 9.96921e36), "'a' holds 9.96921e+36 in row 2, which looks like a code"),
        (
            with_cells("a", range(50), -999),
            "'a' holds -999 in rows 2, 3, 4 and 47 more, which looks",
        ),
        (
            with_cells("y", range(10, 100), 0),
            "'y' is 0 in rows 12, 13, 14 and 87 more, which is 75%",
        ),
        (plain().assign(y=np.exp(3 * plain().y)), "may be easier to model: log=y."),
        (plain().assign(a=[-999, *np.arange(ROWS - 1) % 4]), "'a' holds -999 in row 2"),
        (plain().assign(y=[*range(8), *[0] * (ROWS - 8)]), "'y' is 0 in rows 2, 10, 11"),
        (plain().assign(date=[f"{2000 + i // 4}-Q{i % 4 + 1}" for i in range(ROWS)]), "time=row"),
        (plain().assign(patient=np.arange(ROWS) % 9), "groups=patient"),
        (in_groups("q", [f"lab {i}" for i in range(12)]), "are alike. If you"),
        (plain().assign(q=np.repeat([3, 1, 4, 15, 9, 2, 6, 5, 8, 7], 12)), "groups=q"),
        (plain().assign(sold=pd.date_range("2020", periods=ROWS)), "time=sold"),
        (plain().assign(year=2000 + np.arange(ROWS) // 10), "time=year"),
        (plain().assign(y=plain().y.cumsum()), "time=row"),
    ],
)
def test_a_warning_names_the_place_or_the_key(warnings_of, frame, expected):
    assert expected in warnings_of(frame)


@pytest.mark.parametrize(
    "frame",
    [
        plain(),
        plain().sort_values("y"),
        plain().assign(a=np.linspace(0, 999, ROWS).round(), b=np.arange(ROWS) % 3 == 0),
        load_diabetes(as_frame=True, scaled=False).frame.rename(columns={"target": "y"}),
        load_wine(as_frame=True)
        .frame.rename(columns={"proline": "y"})
        .sample(frac=1, random_state=0),
    ],
)
def test_an_ordinary_table_gets_no_warning(warnings_of, frame):
    assert warnings_of(frame) == ""


def test_a_logged_column_is_checked_and_quoted_as_it_is_written(warnings_of):
    frame = plain().assign(y=[3e9, *(7 + plain().y[1:] / 10)])
    assert "'y' holds 3e+09 in row 2, while half of its values lie between 6.9" in warnings_of(
        frame, log="y"
    )


def test_a_dropped_identifier_still_looks_like_a_group_and_the_key_ends_the_warning(warnings_of):
    frame = in_groups("subject", range(12))
    assert "groups=subject" in warnings_of(frame, drop="subject")
    assert warnings_of(frame, groups="subject") == ""
    assert warnings_of(plain().assign(y=np.exp(3 * plain().y)), log="y") == ""
