import numpy as np
import pandas as pd
import pytest

import lapex
from lapex.datasets import splits
from lapex.support.errors import LapexError
from lapex.user_data import new_rows, stored_table, user_table
from lapex.user_data.options import TableOptions

QUICK = {"hidden": (8,), "epochs": 300, "batch_size": 64}


def houses(rows=60):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "houseID": random.permutation(rows) * 7,
            "owner": [f"p{index}" for index in range(rows)],
            "country": "ES",
            "town": random.choice(["a", "b", "c"], rows),
            "noise": random.normal(size=rows),
            "area": random.uniform(0, 10, rows),
            "sold": pd.date_range("2024-01-01", periods=rows),
        }
    )
    return frame.assign(price=frame.area + 20 * (frame.town == "b"))


@pytest.fixture
def load(tmp_path):
    def call(frame, target="PRICE", **options):
        frame.to_csv(tmp_path / "h.csv", index=False)
        return user_table.load(TableOptions(data=str(tmp_path / "h.csv"), target=target, **options))

    return call


def test_useless_columns_and_gaps_are_handled_and_named(load, tmp_path):
    frame = houses()
    frame.loc[3, "price"] = frame.loc[5, "area"] = frame.loc[6, "town"] = np.nan
    table = load(frame)
    assert list(table.features) == ["town", "noise", "area", "sold"]
    assert list(table.targets.index) == [row for row in range(2, 62) if row != 5]
    notes = " ".join(table.notes)
    for text in (
        "missing: row 5",
        "'area' has gaps in row 7",
        "'houseID' looks",
        "'owner' is text",
    ):
        assert text in notes
    assert "'country' is constant" in notes and table.gap_features(1) == ["area"]
    assert "houseID" in load(frame, keep="houseid").features

    stored_table.write(tmp_path / "t.npz", table)
    stored = stored_table.read(tmp_path / "t.npz")
    pd.testing.assert_frame_equal(stored.features.astype({"town": "str"}), table.features)
    pd.testing.assert_frame_equal(stored.targets, table.targets)


def test_a_row_count_is_found_although_a_target_is_missing(load):
    frame = houses().assign(n=range(60), customer_number=range(500, 560))
    frame.loc[3, "price"], frame.loc[4, "sold"] = np.nan, pd.Timestamp("9999-12-31")
    assert list(load(frame).features) == ["town", "noise", "area", "sold"]


def test_new_rows_are_read_in_the_style_of_the_training_file(tmp_path):
    lines = [f"{i},5 kg;{i % 9 + 1}.000;{i % 28 + 1}/04/2024;Good;{7 * i % 40}" for i in range(40)]
    lines[0] = lines[0].replace("Good", "Average")
    (tmp_path / "old").write_text("\n".join(["w;n;day;q;y", *lines]))
    options = TableOptions(data=str(tmp_path / "old"), target="y")
    table = user_table.load(options)

    def read(text, columns=slice(None)):
        (tmp_path / "new").write_text(text)
        features = table.features.iloc[:, columns]
        return new_rows.read(tmp_path / "new", None, table.file_style, options, features)[0]

    rows = read("w;n;day;q\n2;1.250;05/04/2024;GOOD\n3;2.000;06/04/2024;Average")
    assert rows.iloc[0].tolist() == [2, 1250, pd.Timestamp(2024, 4, 5), "Good"] and len(rows) == 2
    assert read("w\n1,5\n2,5\n", slice(1)).w.tolist() == [1.5, 2.5]
    with pytest.raises(LapexError, match=r"'500 g' hasn't the unit of the training table \(kg\)"):
        read("w;n;day;q\n500 g;1;05/04/2024;Good")


def test_a_count_that_is_the_only_feature_stays(load):
    assert list(load(pd.DataFrame({"day": range(40), "price": np.arange(40) ** 2})).features) == [
        "day"
    ]


@pytest.mark.parametrize(
    ("frame", "target", "message"),
    [
        (houses(), "prize", "no column 'prize'. Did you mean 'price'"),
        (houses().assign(price=["a", *range(59)]), "price", "row 2, .*: 'a' isn't a number"),
        (houses().assign(price=3), "price", "'price' is 3 in every row"),
        (houses(10), "price", "10 rows .* at least 30"),
        (houses()[["country", "price"]], "price", "no column is left .* 'country' is constant"),
        (houses().assign(Price=1), "PRICE", "may mean the column 'price' or 'Price'"),
    ],
)
def test_an_unusable_table_is_refused(load, frame, target, message):
    with pytest.raises(LapexError, match=rf"h\.csv: .*{message}"):
        load(frame, target)


def test_targets_may_be_several_or_hold_a_comma(load):
    assert list(load(houses(), "price, Area").targets) == ["price", "area"]
    assert list(load(houses().rename(columns={"price": "a, b"}), "a, b").targets) == ["a, b"]


def test_the_standard_splits_follow_the_published_procedure():
    random = np.random.RandomState(1)
    for train, test in splits.standard_splits(506, 3):
        assert [*train, *test] == list(random.choice(range(506), 506, replace=False))
        assert len(train) == 455


def test_a_gap_split_holds_out_the_middle_third():
    train, test = splits.gap_split(np.array([9, 1, np.nan, 5, 3, 7, 4.0]))
    assert (sorted(train), sorted(test)) == ([0, 1, 2, 4, 5], [3, 6])


def test_a_model_learns_text_and_fills_gaps_from_its_training_rows(tmp_path):
    frame = houses(200)
    x = frame[["town", "area", "sold"]].assign(area=frame.area.mask(frame.index == 0))
    with pytest.raises(LapexError, match="row 0, column 'area'"):
        lapex.fit("map", x, frame.price)
    lapex.fit("map", x, frame.price, fill_gaps=True, **QUICK).save(tmp_path / "m")
    model = lapex.load(tmp_path / "m")
    new = pd.DataFrame({"sold": frame.sold[50], "area": [2, 2, np.nan], "town": ["a", "b", "b"]})
    means = model.predict(new).mean
    assert means[:2] == pytest.approx([2, 22], abs=0.5)
    assert model.predict(new[2:]).mean == pytest.approx(means[2], rel=1e-5)  # not by the other rows
    with pytest.warns(UserWarning, match="'town' has values .* 'z'"):
        model.predict(new.assign(town="z"))


def test_a_column_of_words_is_classes_and_is_stored_as_such(load, tmp_path):
    frame = houses().assign(grade=["High", "None", "Low"] * 20)
    frame.loc[[0, 1, 2, 3], "grade"] = "high", "?", None, "Hihg"
    table = load(frame, "grade")
    assert table.classes == ["High", "Hihg", "Low", "None"]
    assert table.targets.grade[[2, 5, 6]].tolist() == ["High", "Hihg", "None"]
    notes = " ".join(table.notes)
    assert "missing: rows 3, 4" in notes and "perhaps misspelt: Hihg" in notes
    stored_table.write(tmp_path / "t.npz", table)
    pd.testing.assert_frame_equal(stored_table.read(tmp_path / "t.npz").targets, table.targets)


def test_numbers_are_classes_only_when_asked(load):
    frame = houses()
    frame["size"] = np.select([frame.area < 3, frame.area < 7], [10, 2], 1)
    assert "task=classification" in " ".join(load(frame, "size").notes)
    table = load(frame, "size", task="classification", drop="price")
    assert (table.classes, table.gap_features(1)) == (["1", "2", "10"], ["area"])
    frame["size"] = frame["size"].astype(object).replace(10, "3+")
    assert load(frame, "size", task="classification").classes == ["1", "2", "3+"]


@pytest.mark.parametrize(
    ("target", "task", "message"),
    [
        ("town", "regression", "must hold numbers"),
        ("town,price", None, "'town' holds words.* one target"),
        ("price", "classification", "60 different values in 60 rows"),
        ("country", None, "is ES in every row"),
    ],
)
def test_an_unusable_class_column_is_refused(load, target, task, message):
    with pytest.raises(LapexError, match=message):
        load(houses(), target, task=task)


@pytest.mark.parametrize(
    "labels",
    [["+", "-"], ["1", "2", "None"], ["1.1", "1.10"], ["1 star", "2 stars"], ["1:30", "2:30"]],
)
def test_labels_are_taken_as_written(load, labels):
    frame = houses().assign(kind=np.resize(labels, 60))
    table = load(frame, "kind", task="classification")
    assert (table.classes, table.targets.kind.tolist()) == (labels, frame.kind.tolist())


@pytest.mark.parametrize("cells", [["8:15", "9:20"], ["<0.5", "<0.5", "0.7"], ["2024-01-31"] * 2])
def test_times_dates_and_censored_numbers_arent_taken_for_classes(load, cells):
    with pytest.raises(LapexError, match=r"must hold numbers.* task=classification"):
        load(houses().assign(kind=np.resize(cells, 60)), "kind")
