"""One small table, saved in many ways. pandas reading the clean file is the oracle."""

import gzip
import io
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lapex
from lapex.support.errors import LapexError

CLEAN = """town,area,2020,price
Écija,61.5,-3,1250000.25
"Mar, del",120,0,98000
Écija,0.125,12,1000.5
Jaén,33.25,7,640
"""
EXPECTED = pd.read_csv(io.StringIO(CLEAN))
GERMAN = """town;area;2020;price
Écija;61,5;-3;1.250.000,25
Mar, del;120;0;98.000
Écija;0,125;12;1.000,5
Jaén;33,25;7;640
"""
TITLES = 'House sales, final,,,\nExported,2024,,\n\n"Source: registry"\n'

SAVED = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "excel's unicode text": EXPECTED.to_csv(index=False, sep="\t").encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "german": GERMAN.encode("cp1252"),
    "french": GERMAN.replace(".", "\u202f").encode(),
    "separator hint": f"sep=;\n{GERMAN}".encode(),
    "thousands": CLEAN.replace("1250000.25", '"1,250,000.25"')
    .replace("98000", '"$98,000"')
    .encode(),
    "accountant's minus": CLEAN.replace("-3", "(3)").encode(),
    "aligned": EXPECTED.to_csv(index=False, sep=" ").replace(" 1", "   1").encode(),
    "bars": EXPECTED.to_csv(index=False, sep="|").encode(),
    "titles": (TITLES + CLEAN).encode(),
    "titles with commas": ("Sales, final\nSpain, 2024\n" + GERMAN).encode(),
    "units": CLEAN.replace("price\n", "price\n,m²,-,€\n").encode(),
    "blank rows": CLEAN.replace("\n", "\n\n,,,\n").encode(),
    "stray spaces": CLEAN.replace("Écija,", " Écija , ").replace(",area", ", area ").encode(),
    "trailing separators": CLEAN.replace("\n", ",\n").encode(),
    "footer": (CLEAN + "Total,214.875,16,1349640.75\n\nProvisional figures\n").encode(),
    "long comment": ("# site: a, rig: b, by: c, mode: d, run: e\n" + CLEAN).encode(),
    "long title": (
        "Sales of houses in southern Spain\n" + EXPECTED.to_csv(index=False, sep=" ")
    ).encode(),
    "more footers": (
        CLEAN + "Total sales,214.875,16,1349640.75\nCount,4,4,4\n\nSource: INE, 2024\n1) draft\n"
    ).encode(),
    "header again": CLEAN.replace("Jaén", "town,area,2020,price\nJaén").encode(),
    "compressed": gzip.compress(GERMAN.encode("cp1252"), mtime=0),
    "space after each comma": CLEAN.replace('\n"Mar, del",', '\n "Mar, del", ').encode(),
    "comment between rows": CLEAN.replace("Jaén", "# checked, twice\nJaén").encode(),
    "another spelling": CLEAN.replace("Écija,0", "ÉCIJA,0").encode(),
}


@pytest.fixture
def read(tmp_path):
    def call(data, **options):
        path = tmp_path / "my table.csv"
        path.write_bytes(data if isinstance(data, bytes) else data.encode())
        return lapex.read_table(path, **options)

    return call


@pytest.mark.parametrize("way", SAVED)
def test_each_way_of_saving_gives_the_clean_table(read, way):
    pd.testing.assert_frame_equal(read(SAVED[way]), EXPECTED)


def test_workbooks_and_parquet_give_it_too_whatever_their_suffix(read):
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        pd.DataFrame({"Read me": ["first"]}).to_excel(writer, sheet_name="Notes", index=False)
        numbered = EXPECTED.rename(columns={"2020": 2020})
        numbered.to_excel(writer, sheet_name="Data", index=False, startrow=3, startcol=1)
        writer.sheets["Data"]["A1"] = "House sales"
    for data in (book.getvalue(), EXPECTED.to_parquet(), EXPECTED.set_index("town").to_parquet()):
        pd.testing.assert_frame_equal(read(data), EXPECTED)


def test_stored_numbers_are_never_read_with_a_decimal_comma(read):
    frame, book = pd.DataFrame({"x": [1.125, 2.125], "t": ["1,250", "2,500"]}), io.BytesIO()
    frame.to_excel(book, index=False)
    for data in (book.getvalue(), frame.set_index("x", drop=False).to_parquet()):
        pd.testing.assert_frame_equal(read(data, decimal="comma"), frame.assign(t=[1.25, 2.5]))


def test_two_sheets_with_tables_need_a_choice(read):
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        EXPECTED[:2].to_excel(writer, sheet_name="Old", index=False)
        EXPECTED.to_excel(writer, sheet_name="New", index=False)
    with pytest.raises(LapexError, match=r"'Old', 'New'\. Choose one with sheet="):
        read(book.getvalue())
    pd.testing.assert_frame_equal(read(book.getvalue(), sheet="New"), EXPECTED)


def test_what_was_skipped_is_noted(read):
    notes = " ".join(read(TITLES.encode() + SAVED["footer"]).attrs["notes"])
    assert all(text in notes for text in ("row 1 ('House", "row 10 ('Total", "row 12 ('Prov"))


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (" 1.5  2\n 3   4e2\n", {}, {"column_1": [1.5, 3], "column_2": [2, 400]}),
        ("1,5 2\n3,5 4\n", {}, {"column_1": [1.5, 3.5], "column_2": [2, 4]}),
        ("# a b\n1 2\n3 4\n", {}, {"a": [1, 3], "b": [2, 4]}),
        ('"a" "b"\n"1" 5 6\n"2" 7 8\n', {}, {"column_1": [1, 2], "a": [5, 7], "b": [6, 8]}),
        ("2019,2020\n5,6\n7,8\n", {}, {"2019": [5, 7], "2020": [6, 8]}),
        (
            "land,2019,2020\nNA,5,6\nES,7,8\n",
            {},
            {"land": ["NA", "ES"], "2019": [5, 7], "2020": [6, 8]},
        ),
        ("10,20\n5,6\n", {"header": 1}, {"10": [5], "20": [6]}),
        ("a;b\n1.234;5\n2.500;6\n", {"decimal": "comma"}, {"a": [1234, 2500], "b": [5, 6]}),
        ("a;b\n1.234;0.5\n2.500;6\n", {}, {"a": [1.234, 2.5], "b": [0.5, 6]}),
        ("a,b\n5%,n/a\n7.5%,2\n", {}, {"a": [5, 7.5], "b": [np.nan, 2]}),
        ("a,b\n1,x1\n2,3\n", {"text": "B", "drop": ["a"]}, {"b": pd.Categorical(["x1", "3"])}),
        ("a,b\nx,1\nz,\n", {}, {"a": ["x", "z"], "b": [1, np.nan]}),
        (",0,1,2\n0,.5,1,2\n1,3,4,6\n", {"drop": "column_1,1,2"}, {"0": [0.5, 3]}),
        ("s,400,410,420\na,.5,1,2\nb,3,4,6\n", {"drop": "s,410,420"}, {"400": [0.5, 3]}),
        ("1,2,3\n3,4,5\n", {"drop": "column_2,column_3"}, {"column_1": [1, 3]}),
        ("a [m],b [m],c\n1,2,12kg\n3,4,5kg\n", {"drop": "a [m],b [m]"}, {"c": [12, 5]}),
        ("a,b\n8:15,1\n23:30:00,2\n", {"short_times": "hours"}, {"a": [8.25, 23.5], "b": [1, 2]}),
        ("a,b\n" + "1,2\n" * 6 + ",12\n", {}, {"a": [1] * 6, "b": [2] * 6}),
        ("q,b\n" + "Good,2\n" * 5 + "Average,9\n", {"drop": "q"}, {"b": [2] * 5 + [9]}),
        ("q,b\n" + "Good,2\n" * 5 + "Average,2\n", {}, {"q": ["Good"] * 5, "b": [2] * 5}),
        ("Flats for sale, Berlin\narea,price\n1,2\n3,4\n", {}, {"area": [1, 3], "price": [2, 4]}),
        ("город,b\n1,2\n".encode("cp1251"), {"encoding": "cp1251"}, {"город": [1], "b": [2]}),
        ("a\n1\n2\n", {}, {"a": [1, 2]}),
        ("town\nNew York\nSan José\n", {}, {"town": ["New York", "San José"]}),
        ("a,b\n1 234,5\n2 000,6\n", {}, {"a": [1234, 2000], "b": [5, 6]}),
        ("a\tb\n1,5\t2,5\n", {}, {"a": [1.5], "b": [2.5]}),
        ('a,b\n"x\ny",1\nz,2\n', {}, {"a": ["x\ny", "z"], "b": [1, 2]}),
        ("a,b\n" + "?,-\n" * 9 + "1,2\n" * 20, {"drop": "a"}, {"b": [np.nan] * 9 + [2] * 20}),
    ],
)
def test_headers_and_numbers(read, text, options, expected):
    pd.testing.assert_frame_equal(read(text, **options), pd.DataFrame(expected))


@pytest.mark.parametrize(
    "dates",
    [
        "2024-01-31|2024-02-01",
        "31/01/2024|1/2/2024",
        "1/31/24|2/1/24",
        "31 Jan 2024|1 Feb 2024",
    ],
)
def test_dates(read, dates):
    found = read("day,y\n{},1\n{},2\n".format(*dates.split("|"))).day
    assert found.tolist() == [pd.Timestamp(2024, 1, 31), pd.Timestamp(2024, 2, 1)]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (CLEAN.replace("33.25", "33.2o"), "row 5, column 'area': '33.2o' isn't a number"),
        (CLEAN.replace("61.5", "#DIV/0!"), "row 2, column 'area': '#DIV/0!' isn't a number"),
        (CLEAN.replace("61.5", "1e999"), "row 2, column 'area': '1e999' is too large"),
        (
            CLEAN.replace("33.25", '"33,25"'),
            "row 5, column 'area': '33,25' isn't a number with '.'",
        ),
        (CLEAN.replace("33.25", "33%"), "row 5, column 'area': '33%' hasn't the unit"),
        (CLEAN.replace("33.25", "33,25"), "row 5 has 5 cells, and the header has 4"),
        (CLEAN[:-7], "row 5 has 2 cells"),
        (CLEAN.replace("Écija,61", '"Écija,61'), 'row 2 opens a quote (")'),
        (CLEAN.replace("2020", "area"), "row 1 has 2 columns called 'area'"),
        (CLEAN.replace("120", "1\x0020"), "row 3 holds a NUL"),
        ("a;b\n1.234;5\n2.500;6\n", "row 2, column 'a': '1.234' may hold decimals or thousands"),
        ("a,b\n01/02/2024,1\n03/04/2024,2\n", "row 2, column 'a': '01/02/2024' has no clear order"),
        ("a,b\n2024-01-01,1\n2024-01-02,2\nlater,3\n", "row 4, column 'a': 'later' isn't a date"),
        ('a,b\ntv,1\n",2\n",3\n', "row 3 opens a quote"),
        (("a,b\n" + "Genève,1\nA Coruña,2\n" * 9).encode() + b"\xc9vry,3\n", "encoding="),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-20], "it can't be read"),
        ("@relation r\n@attribute a string\n@data\nx\n", "can't read this ARFF file"),
        ("a,b\n", "a header and no rows"),
        ("\n\n", "it is empty"),
        ('{"a": [1, 2]}', "it is JSON"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "isn't text"),
        (b"PK\x03\x04 torn", "isn't a workbook"),
        (EXPECTED.to_parquet()[:200], "damaged Parquet"),
        ("," * 2500 + "x\n" + "1," * 2500 + "1\n", "2,501 columns, and the limit is 2,000"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_names_the_file_the_place_and_the_cause(read, data, message):
    with pytest.raises(LapexError, match=r"my table\.csv: .*" + re.escape(message)):
        read(data)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-be", "utf-32"])
def test_symbols_dont_mislead_the_choice_of_encoding(read, encoding):
    text = "town,price\n" + "Zürich,€5\nStraße,€7\nLeeds,€9\n" * 5
    assert read(text.encode(encoding)).town.tolist() == ["Zürich", "Straße", "Leeds"] * 5


def test_the_middle_of_a_long_column_is_checked_too(read):
    cells = ["1"] * 3000
    cells[1500] = "2,5"
    assert read("a;b\n" + "".join(f"{cell};x\n" for cell in cells)).a[1500] == 2.5
    cells[1500] = "2x"
    with pytest.raises(LapexError, match="row 1502, column 'a': '2x' isn't a number"):
        read("a,b\n" + "".join(f"{cell},x\n" for cell in cells))


def test_a_missing_or_huge_file_is_refused_unread(tmp_path):
    with pytest.raises(LapexError, match="no such file"):
        lapex.read_table(tmp_path / "big.csv")
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(600_000_000)
    with pytest.raises(LapexError, match="600,000,000 bytes, and the limit"):
        lapex.read_table(tmp_path / "big.csv")


@settings(deadline=None, derandomize=True, max_examples=60)
@given(
    rows=st.lists(
        st.tuples(*[st.floats(-1e9, 1e9, allow_subnormal=False)] * 3), min_size=1, max_size=8
    ),
    style=st.sampled_from([",.", "\t.", " .", ";,", "\t,", ";.", " ,"]),
)
def test_numbers_survive_any_separator_exactly(tmp_path_factory, rows, style):
    frame, path = (
        pd.DataFrame([*rows, (0.5, 1, 2)], columns=[*"abc"]),
        tmp_path_factory.mktemp("t") / "t",
    )
    frame.to_csv(path, sep=style[0], decimal=style[1], index=False)
    pd.testing.assert_frame_equal(
        lapex.read_table(path).astype(float), frame.astype(float), check_exact=True
    )
