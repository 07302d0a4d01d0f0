"""Parquet, workbooks and ARFF keep the types that they store."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import lapex
from lapex.support.errors import LapexError
from lapex.user_data import new_rows
from lapex.user_data.options import TableOptions
from lapex.user_data.tables.reader import TableFile

TYPED = pd.DataFrame(
    {
        "code": pd.Categorical(["007", "120", "033"]),
        "count": [3, 1, 2],
        "share": [0.1 + 0.7, 1.125, np.nan],
        "open": [True, False, True],
        "day": pd.to_datetime(["2024-02-01", "2024-03-04", None]).as_unit("us"),
    }
)


def test_parquet_comes_back_as_it_was_written(tmp_path):
    frame = TYPED.assign(
        digits=pd.Categorical(["1", "2", "3"]),
        like_a_date="01/02/2024",
        large=[2**60 + 1, 0, 1],
        small=np.float32([0.1, 2, 3]),
        wait=pd.to_timedelta([1, 2, None], "min"),
        kind=pd.Categorical(["Total", "10", "10"]),
    )
    frame.astype({"code": "str", "digits": "str"}).to_parquet(tmp_path / "t")
    pd.testing.assert_frame_equal(lapex.read_table(tmp_path / "t"), frame, check_exact=True)


def test_other_types_become_the_nearest_that_a_model_takes(tmp_path):
    pd.DataFrame(
        {
            "money": [Decimal("1.250"), None],
            "count": pd.array([1, None], "Int64"),
            "day": [datetime.date(2024, 2, 1), None],
            "zoned": pd.to_datetime(["2024-02-01 01:00+01:00", None]),
            "lists": [[1, 2], [3, 4]],
        }
    ).to_parquet(tmp_path / "t")
    table, day = lapex.read_table(tmp_path / "t", drop="lists"), pd.Timestamp(2024, 2, 1)
    assert table.iloc[0].tolist() == [1.25, 1, day, day] and table.iloc[1].isna().all()
    assert [dtype.kind for dtype in table.dtypes] == [*"ffMM"]


def test_a_workbook_keeps_its_types_and_reads_numbers_typed_as_text(tmp_path):
    TYPED.assign(mixed=[1.125, "2,5", "n/a"]).to_excel(tmp_path / "t.xlsx", index=False)
    expected = TYPED.assign(mixed=[1.125, 2.5, np.nan])
    pd.testing.assert_frame_equal(lapex.read_table(tmp_path / "t.xlsx"), expected)


def test_an_infinite_value_is_located(tmp_path):
    pd.DataFrame({"a": [1, np.inf]}).to_parquet(tmp_path / "t")
    with pytest.raises(LapexError, match="row 2, column 'a': 'inf' is too large"):
        lapex.read_table(tmp_path / "t")


def test_arff(tmp_path):
    (tmp_path / "t").write_text(
        "% a comment\n\n@RELATION cars\n@ATTRIBUTE 'top speed' REAL\n@ATTRIBUTE doors {2,4,more}\n"
        "@DATA\n120.5,2\n?,more\n98,?\n"
    )
    expected = pd.DataFrame({"top speed": [120.5, np.nan, 98], "doors": ["2", "more", None]})
    expected = expected.astype({"doors": "category"})
    pd.testing.assert_frame_equal(lapex.read_table(tmp_path / "t"), expected)


def test_new_rows_in_a_csv_file_take_the_types_of_a_parquet_table(tmp_path):
    frame = TYPED.assign(wait=pd.to_timedelta([1, 2, 3], "min"))
    frame.to_parquet(tmp_path / "old")
    file, options = TableFile(tmp_path / "old"), TableOptions(data="old", target="y")
    features = file.parse(list(frame))
    style = {"delimiter": file.delimiter, "columns": file.styles}
    frame.to_csv(tmp_path / "new", index=False)
    rows, _ = new_rows.read(tmp_path / "new", None, style, options, features)
    assert rows[:2].to_numpy().tolist() == frame[:2].to_numpy().tolist()
    frame.assign(open="maybe").to_csv(tmp_path / "new", index=False)
    with pytest.raises(LapexError, match="'open' must hold true or false"):
        new_rows.read(tmp_path / "new", None, style, options, features)
