"""A row that could be data is kept, or the file is refused with the key that settles it."""

import pytest

import lapex
from lapex.support.errors import LapexError
from lapex.user_data import new_rows, user_table
from lapex.user_data.options import TableOptions

BOOKS = "title,pages,price\n" + "".join(f"Book {i},{200 + 7 * i},{9 + i % 5}\n" for i in range(10))
PAGES, PRICES = sum(200 + 7 * i for i in range(10)), sum(9 + i % 5 for i in range(10))
VOTES = "".join(f"{'yn'[i % 2]},{'abc'[i % 3]},{'pq'[i % 5 > 1]}\n" for i in range(12))


@pytest.fixture
def read(tmp_path):
    def call(text, /, **options):
        (tmp_path / "t.csv").write_text(text, encoding="utf-8")
        return lapex.read_table(tmp_path / "t.csv", **options)

    return call


@pytest.mark.parametrize(
    "last",
    ["Total Recall,208,11", "Sum of All Fears,798,12", "Max,300,8", "Dune: Messiah,,", "#1 Fan,,"],
)
def test_a_last_row_isnt_skipped_for_its_label(read, last):
    assert read(f"{BOOKS}{last}\n").title.tolist()[10:] == [last.split(",")[0]]


@pytest.mark.parametrize(
    "footer",
    [
        f"Total,{PAGES},{PRICES}",
        f"Total,{PAGES},11",
        f"All books,{PAGES},{PRICES}",
        f"Mean,{PAGES / 10},{PRICES / 10}\nMax,263,13",
        f"Total,{PAGES},\nPrices may change,,",
        "Source: the shop,,",
    ],
)
def test_a_footer_is_skipped_if_its_numbers_or_its_shape_prove_it(read, footer):
    assert read(f"{BOOKS}{footer}\n").equals(read(BOOKS))


def test_a_total_that_doesnt_add_up_needs_footer(read):
    text = f"{BOOKS}Total,250,10\n\nSource: the shop\n"
    with pytest.raises(LapexError, match=r"row 12 could be a total.*footer=2, or .* footer=1"):
        read(text)
    assert read(text, footer=2).equals(read(BOOKS))
    assert read(text, footer=1).title[10] == "Total"


def test_subtotals_are_skipped_and_not_added_twice(read):
    table = read("shop,n\na,1\nb,2\nSubtotal,3\nc,4\nSubtotal,4\nGrand total,7\n")
    assert table.n.tolist() == [1, 2, 4] and "row 4 ('Subtotal" in table.attrs["notes"][-1]


@pytest.mark.parametrize(
    "text",
    [
        VOTES,
        "0,1,2,3\n1,0,2,2\n0,0,1,3\n",
        "10,20,30\n11.5,19,31\n9,21.5,28\n",
        "a,1950\nb,310\nc,420\n",
        "a,,\nb,1,2\nc,3,4\n",
    ],
)
def test_a_table_without_a_header_keeps_its_first_row(read, text):
    assert len(read(text)) == text.count("\n")


def test_a_header_above_words_is_found(read):
    assert read("vote,party,region\n" + VOTES).equals(
        read(VOTES).set_axis(["vote", "party", "region"], axis=1)
    )


@pytest.mark.parametrize(
    "text",
    [
        "Ann,Leeds\nBob,York\nCy,Leeds\n",
        "a,x\nb,y\n" * 3,
        "Leeds,unknown\nYork,3\nLeeds,4\nYork,5\n",
        "oops,1.5\n2,2.5\n3,3.5\n",
        "town,price\nLeeds,unknown\nYork,3\nBath,4\nHull,5\n",
    ],
)
def test_a_row_that_could_be_the_header_or_data_needs_header(read, text):
    with pytest.raises(LapexError, match=r"could be the header or a row of data.* header=0"):
        read(text)
    assert len(read(text, header=0, text="column_1,column_2")) == text.count("\n")


def test_a_faulty_first_row_isnt_taken_for_units(read):
    with pytest.raises(LapexError, match="row 2, column 'b': 'tbd' isn't a number"):
        read("a,b,c\nLeeds,tbd,\nYork,3,1\nBath,4,2\nHull,5,3\n")


def test_new_rows_follow_the_training_tables_header_where_theirs_is_unclear(tmp_path):
    rows = "".join(f"{'kind' if i % 2 else 'other'},{i % 7},{i}.5\n" for i in range(40))
    (tmp_path / "t.csv").write_text("kind,size,y\n" + rows)
    (tmp_path / "new.csv").write_text("kind,size\nkind,1\nother,2\n")
    options = TableOptions(data=str(tmp_path / "t.csv"), target="y", header=1)
    table = user_table.load(options)
    found, _ = new_rows.read(tmp_path / "new.csv", None, table.file_style, options, table.features)
    assert found.kind.to_dict() == {2: "kind", 3: "other"}
