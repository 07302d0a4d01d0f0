"""Dates, layouts, formats and limits of the table reader."""

import datetime
import gzip
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow.parquet
import pytest

import lapex
from lapex import records
from lapex.pipeline.yaml_files import read_yaml
from lapex.user_data import encoding

TABLE = pd.DataFrame({"kind": ["a", "b", "c"] * 4, "x": np.arange(12) / 4, "n": np.arange(12) % 5})


@pytest.fixture
def read(tmp_path):
    def call(text, **keys):
        (tmp_path / "t.csv").write_text(text)
        return lapex.read_table(tmp_path / "t.csv", **keys)

    return call


def column(cells):
    return "when;y\n" + "".join(f"{cell};{i}\n" for i, cell in enumerate(cells.split("|")))


@pytest.mark.parametrize(
    ("cells", "keys", "expected"),
    [
        ("23-01-15|24-03-05", {"date_order": "ymd"}, "2023-01-15|2024-03-05"),
        ("23-01-15|24-03-05", {"date_order": "dmy"}, "2015-01-23|2005-03-24"),
        ("99-01-15|01-03-05", {}, "1999-01-15|2001-03-05"),
        ("25/03/55|30/01/82", {"first_year": 1930}, "1955-03-25|1982-01-30"),
        ("01/02/2024|03/04/2024", {"date_order": "mdy"}, "2024-01-02|2024-03-04"),
        ("01.02.2024 18.00.00|03.04.2024 9.30.15", {}, "2024-02-01 18:00|2024-04-03 09:30:15"),
        (
            "2024-01-01 12:00 UTC+02:00|2024-01-01 12:00 GMT-5",
            {},
            "2024-01-01 10:00|2024-01-01 17:00",
        ),
        ("March 3, 2024 1:30 PM|Sept 21, 2024 12:05 AM", {}, "2024-03-03 13:30|2024-09-21 00:05"),
    ],
)
def test_dates_have_one_format(read, cells, keys, expected):
    assert read(column(cells), **keys).when.tolist() == list(map(pd.Timestamp, expected.split("|")))


@pytest.mark.parametrize(
    ("cells", "keys", "expected"),
    [
        ("18.00.00|9.30.00", {}, [18, 9.5]),
        ("45:00|1:30:00", {"short_times": "minutes"}, [0.75, 1.5]),
        ("8:15|1:30:00", {"short_times": "hours"}, [8.25, 1.5]),
    ],
)
def test_times_are_hours(read, cells, keys, expected):
    assert read(column(cells), **keys).when.tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("23-01-15|24-03-05", "date_order=ymd or date_order=dmy"),
        ("25/03/55|30/01/82", "row 2.* first_year="),
        ("31/01/2024|30/01/2024|01/31/2024", "row 4.* format of the other rows"),
        ("2024-01-31|2024-01-30|29/01/2024", "row 4.* format of the other rows"),
        ("59:10|1:02:30", "'59:10' .* short_times="),
    ],
)
def test_an_ambiguous_column_is_refused_with_its_key(read, cells, message):
    with pytest.raises(ValueError, match=message):
        read(column(cells))


@pytest.mark.parametrize("kind", [pyarrow.date32(), pyarrow.timestamp("s", "Europe/Madrid")])
def test_arrow_backed_dates_count_as_days(kind):
    moments = pyarrow.array([0, 86_400, None], pyarrow.timestamp("s")).cast(kind)
    days = encoding.as_numbers(pd.Series(moments, dtype=pd.ArrowDtype(kind)))
    np.testing.assert_array_equal(days, [0, 1, np.nan])


def test_sparks_timestamps_keep_distant_years(tmp_path):
    moments = [datetime.datetime(2024, 1, 1), datetime.datetime(9999, 12, 31)]
    table, path = pyarrow.table({"when": moments}), tmp_path / "t.parquet"
    pyarrow.parquet.write_table(
        table, path, use_deprecated_int96_timestamps=True, store_schema=False
    )
    assert lapex.read_table(path).when.tolist() == moments


def with_arrow(compression):
    def write(path):
        with pyarrow.CompressedOutputStream(str(path), compression) as stream:
            stream.write(TABLE.to_csv(index=False).encode())

    return write


def as_a_mac_zips(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("data/t.csv", TABLE.to_csv(index=False))
        archive.writestr("__MACOSX/data/._t.csv", "\0")


WRITERS = {
    **{
        f"t.csv.{end}": lambda path: TABLE.to_csv(path, index=False) for end in ("zip", "bz2", "xz")
    },
    "t.csv.zst": with_arrow("zstd"),
    "t.csv.lz4": with_arrow("lz4"),
    "mac.zip": as_a_mac_zips,
    "t.feather": TABLE.to_feather,
    "t.jsonl": lambda path: TABLE.to_json(path, orient="records", lines=True),
    "t.dta": lambda path: TABLE.to_stata(path, write_index=False),
    "new.dta": lambda path: TABLE.to_stata(path, write_index=False, version=118),
    "quoted.csv": lambda path: TABLE.to_csv(path, index=False, quotechar="'", quoting=1),
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_same_table(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert lapex.read_table(tmp_path / name).to_dict("list") == TABLE.to_dict("list")


@pytest.mark.parametrize("name", [name for name in WRITERS if not name.endswith(".csv")])
def test_a_file_that_is_cut_short_gets_a_message(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 + 3])
    with pytest.raises(ValueError, match=rf"{name}: it "):
        lapex.read_table(path)


@pytest.mark.parametrize(
    ("name", "kind"), [("t.sav", "SPSS"), ("t.RDS", "R data"), ("t.tar.gz", "tar")]
)
def test_another_format_is_refused_by_its_name(tmp_path, name, kind):
    (tmp_path / name).write_bytes(bytes(range(256)))
    with pytest.raises(ValueError, match=f"{kind}.* doesn't read"):
        lapex.read_table(tmp_path / name)


def test_statas_partial_labels_and_jsons_dates(tmp_path):
    TABLE.to_stata(tmp_path / "t.dta", write_index=False, value_labels={"n": {4: "refused"}})
    assert lapex.read_table(tmp_path / "t.dta").n.tolist() == TABLE.n.tolist()
    dated = TABLE.assign(day=pd.date_range("2024", periods=len(TABLE)))
    dated.to_json(tmp_path / "t.jsonl", orient="records", lines=True, date_format="iso")
    assert lapex.read_table(tmp_path / "t.jsonl").day.tolist() == dated.day.tolist()


def test_a_title_that_adds_up_by_chance_is_data(read):
    assert len(read("film,n\nUp,1\nHer,2\nTotal Recall,3\nJaws,9\nHeat,4\n")) == 5


def test_an_apostrophe_is_no_quote(read):
    assert read("name,y\nO'Brien,1\n'Tis so,2\nBens',3\n").name.tolist() == [
        "O'Brien",
        "'Tis so",
        "Bens'",
    ]


def test_a_merged_cell_fills_its_rows_and_an_empty_one_stays_a_gap(tmp_path):
    frame = TABLE.sort_values("kind").assign(x=lambda rows: rows.x.mask(rows.n == 1))
    frame.set_index(["kind", "n"]).to_excel(tmp_path / "t.xlsx")
    found = lapex.read_table(tmp_path / "t.xlsx")
    pd.testing.assert_frame_equal(
        found[list(frame)], frame.reset_index(drop=True), check_dtype=False
    )


@pytest.mark.parametrize("label", ["Subtotal", "{} Total"])
def test_subtotals_that_add_up_are_skipped(read, label):
    lines = ["kind,x,n"]
    for kind, rows in TABLE.groupby("kind"):
        lines += rows.to_csv(index=False, header=False).split()
        lines.append(f"{label.format(kind)},{rows.x.sum()},{rows.n.sum()}")
    lines.append(f"Grand Total,{TABLE.x.sum()},{TABLE.n.sum()}")
    expected = TABLE.sort_values("kind", kind="stable").to_dict("list")
    assert read("\n".join(lines)).to_dict("list") == expected


def test_rs_row_numbers_are_found_although_the_first_rows_have_gaps(read):
    frame = TABLE.assign(n=TABLE.n.mask(TABLE.index < 4)).set_axis(TABLE.index + 1)
    found = read(frame.to_csv(index_label=False))
    np.testing.assert_array_equal(found[["x", "n"]], frame[["x", "n"]])


def test_a_stray_cell_far_below_a_sheet_is_named_and_spares_the_other_sheets(tmp_path):
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("clean")):
        for row in (TABLE.columns, *TABLE.to_numpy()):
            sheet.append(list(row))
    book.active["XFD1048576"] = "x"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(ValueError, match="reach row 1,048,576 and column XFD"):
        lapex.read_table(tmp_path / "t.xlsx")
    assert lapex.read_table(tmp_path / "t.xlsx", sheet="clean").shape == TABLE.shape


def test_one_long_line_widens_no_other(read):
    rows = "a,b\n" + "1,2\n" * 2000
    assert read(f"{rows}3,4{',' * 1900}\n5,6\n").shape == (2002, 2)
    with pytest.raises(ValueError, match="row 2002 has 1,902 cells"):
        read(f"{rows}3,4{',7' * 1900}\n5,6\n")


def test_too_many_rows_are_refused_before_they_are_decoded(tmp_path):
    (tmp_path / "t.gz").write_bytes(gzip.compress(b"\x81\n" * 2_000_002))
    with pytest.raises(ValueError, match="2,000,001 rows"):
        lapex.read_table(tmp_path / "t.gz")


def test_aliases_that_multiply_are_refused(tmp_path):
    lines = ["a0: &a0 [1, 2]", *(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]" for i in range(60))]
    (tmp_path / "c.yaml").write_text("\n".join(lines))
    with pytest.raises(ValueError, match="aliases"):
        read_yaml(tmp_path / "c.yaml")


def test_a_foreign_archive_is_refused_before_its_arrays_are_read(tmp_path):
    np.savez(tmp_path / "other.npz", unreadable=np.array([{}]))
    with pytest.raises(ValueError, match=r"didn't write it.*header"):
        records.read(tmp_path / "other.npz")
