"""What `compare` and `lapex.fit` do about awkward values, groups, times and copies of a target."""

import warnings

import numpy as np
import pandas as pd
import pytest
from mlxtend.data import boston_housing_data
from sklearn.datasets import load_diabetes, load_iris, load_wine

import lapex
from lapex.studies.own_table import splitting
from lapex.studies.own_table.baselines import FittedBaseline
from lapex.support.errors import LapexError
from lapex.user_data import encoding, stored_table, user_table
from lapex.user_data.options import TableOptions
from lapex.user_data.roles import Roles

ROWS, NOISE = 200, 0.2
QUICK = {"hidden": [16], "max_steps": 300}


def plain(seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal([10, 0, 0], 1, (ROWS, 3)), columns=[*"abc"])
    return frame.assign(y=frame.a - frame.b + random.normal(0, NOISE, ROWS))


def with_cells(column, rows, value):
    frame = plain()
    frame.loc[rows, column] = value
    return frame


def in_groups(name, labels):
    """Each group has its own features and target, which nothing else predicts."""
    members = np.arange(ROWS) % len(labels)
    frame = plain().iloc[members].reset_index(drop=True) + plain(1) / 100
    return frame.assign(**{name: np.array(labels)[members]})


def random_walk(**columns):
    steps = np.random.default_rng(2).normal(size=ROWS)
    return plain().assign(y=100 + steps.cumsum(), **columns)


def days():
    return pd.date_range("2020", periods=ROWS)


@pytest.fixture
def load(tmp_path):
    def call(frame, drop=(), keep=(), task=None, **roles):
        frame.to_csv(tmp_path / "t.csv", index=False)
        path = str(tmp_path / "t.csv")
        options = TableOptions(data=path, target="y", drop=drop, keep=keep, task=task)
        return user_table.load(options, Roles(**roles))

    return call


def error_on_new_rows(predict):
    new = plain(seed=5)
    return np.sqrt(np.mean((np.ravel(predict(new.drop(columns="y"))) - new.y) ** 2))


SPOILT = {
    "fill values": with_cells("a", [3, 4, 5], -999),
    "two fill values": with_cells("a", [3, 4], [-999, 9999]),
    "many fill values": with_cells("a", range(50), 9.96921e36),
    "a slipped decimal point": with_cells("a", 3, 1040.0),
    "a fill value in the target": with_cells("y", [3, 4], -9999),
}


@pytest.mark.parametrize("fault", SPOILT)
def test_awkward_cells_spoil_no_other_row_in_compare(load, tmp_path, fault):
    table = load(SPOILT[fault])
    assert "in as_is=" in table.actions[0] and " in row" in table.actions[0]
    stored_table.write(tmp_path / "table.npz", table)
    model = FittedBaseline("linear", stored_table.read(tmp_path / "table.npz"), 0)
    assert error_on_new_rows(lambda x: model.predict(x)["mean"]) < 1.25 * NOISE


@pytest.mark.parametrize("fault", SPOILT)
@pytest.mark.parametrize("form", [pd.DataFrame, np.asarray])
def test_awkward_cells_spoil_no_other_row_in_fit(fault, form):
    frame = SPOILT[fault]
    with pytest.warns(UserWarning, match="as_is="):
        model = lapex.fit("map", form(frame[[*"abc"]]), frame.y, **QUICK)
    assert error_on_new_rows(lambda x: model.predict(form(x)).mean) < 2 * NOISE


def test_a_saved_model_knows_the_fill_value_and_is_unsure_of_other_far_values(tmp_path):
    frame = SPOILT["fill values"]
    with pytest.warns(UserWarning, match="as_is="):
        lapex.fit("laplace_last", frame[[*"abc"]], frame.y, **QUICK).save(tmp_path / "m.npz")
    new = pd.DataFrame({"a": [np.nan, -999, 10, 30, 300], "b": 0.0, "c": 0.0})
    found = lapex.load(tmp_path / "m.npz").predict(new)
    assert found.mean[0] == found.mean[1] and (np.diff(found.epistemic[2:]) > 0).all()


def test_as_is_declines_a_remedy(load):
    frame = SPOILT["fill values"]
    for given in ("a", "all"):
        assert load(frame, as_is=given).features.a.min() == -999
    for keys in ({"as_is": "a"}, {"as_is": True}, {"recipe": "thesis"}):
        with warnings.catch_warnings(action="error"):
            model = lapex.fit("map", frame[[*"abc"]], frame.y, **QUICK, **keys)
        assert error_on_new_rows(lambda x, model=model: model.predict(x).mean) > 3 * NOISE


def test_a_remedy_hides_no_missing_value_from_fit():
    frame = with_cells("a", [3, 4], [-999, np.nan])
    with pytest.raises(ValueError, match="row 4, column 'a'"):
        lapex.fit("map", frame[[*"abc"]], frame.y, **QUICK)


def test_a_wide_feature_is_logged_and_takes_a_new_zero(load):
    table = load(plain().assign(c=np.exp(3 * plain().c)))
    rules = encoding.learn(table.features, True, table.logged, table.remedies)
    np.testing.assert_allclose(encoding.apply(table.features, rules).c, 3 * plain().c, atol=1e-9)
    (at_zero,) = encoding.apply(table.features[:1].assign(c=0.0), rules).c
    assert at_zero == pytest.approx(3 * plain().c.min() - 1)


def test_a_long_tail_is_compressed_and_keeps_its_order(load):
    values = np.sinh(2.2 * plain().c) ** 3 + plain().b
    table = load(plain().assign(c=values))
    rules = encoding.learn(table.features, True, table.logged, table.remedies)
    inputs = encoding.apply(table.features, rules).c[table.features.c.notna()]
    assert inputs.rank().equals(table.features.c.dropna().rank())
    assert inputs.std() < 4 * (inputs.quantile(0.75) - inputs.quantile(0.25))


def test_a_wide_target_is_logged(load):
    frame = plain().assign(y=np.exp(2 * (plain().y - 10)))
    assert load(frame).logged == ["y"] and load(frame, as_is="y").logged == []
    with pytest.warns(UserWarning, match="orders of magnitude"):
        model = lapex.fit("map", frame[[*"abc"]], frame.y, **QUICK)
    assert (model.predict(frame[[*"abc"]]).interval()[0] > 0).all()


@pytest.mark.parametrize(
    ("frame", "message", "keys"),
    [
        (with_cells("y", 3, -800), r"'y' holds -800 in row 5, .* as_is=y\.", {"as_is": "y"}),
        (with_cells("y", range(10, 160), 0), "75% of the rows.* as_is=y", {"as_is": "y"}),
        (
            plain().assign(site=np.arange(ROWS) % 6),
            "groups=site .* groups=none",
            {"groups": "none"},
        ),
        (
            plain().assign(q=np.repeat([3, 1, 4, 15, 9, 2, 6, 5, 8, 7], 20)),
            "groups=q",
            {"groups": "q"},
        ),
        (random_walk(t=np.arange(ROWS) / 2), "time=t .* time=none", {"time": "none"}),
        (random_walk(born=days()).sample(frac=1, random_state=0), "time=born", {"time": "born"}),
    ],
)
def test_what_lapex_cant_tell_is_refused_with_the_keys_that_settle_it(load, frame, message, keys):
    with pytest.raises(LapexError, match=message):
        load(frame)
    assert len(load(frame, **keys).targets) == ROWS


def test_fit_refuses_a_wild_target_and_an_unclear_group():
    with pytest.raises(ValueError, match="'y' holds -800 in row 3"):
        lapex.fit("map", plain()[[*"abc"]], with_cells("y", 3, -800).y)
    with pytest.raises(ValueError, match=r"groups='site' .* groups=False"):
        lapex.fit("map", plain()[[*"abc"]].assign(site=np.arange(ROWS) % 6), plain().y)


@pytest.mark.parametrize(
    ("frame", "drop"),
    [
        (plain().assign(patient=np.arange(ROWS) % 20), ()),
        (in_groups("q", [f"lab {i}" for i in range(20)]), ()),
        (in_groups("q", range(20)), ()),
        (in_groups("subject", range(20)), "subject"),
    ],
)
def test_a_column_of_groups_shapes_the_splits(load, frame, drop):
    table = load(frame, drop=drop)
    assert list(table.features) == [*"abc"] and "groups=none" in table.actions[0]
    for train, test in splitting.main_splits(table.splitting, table, table, 10):
        assert not set(train % 20) & set(test % 20)
    assert load(frame, drop=drop, groups="none").splitting == "random"


@pytest.mark.parametrize(
    "frame",
    [
        random_walk(),
        random_walk(sold=days()),
        random_walk(promotion=np.arange(ROWS) > 150),
        random_walk(datetime=1.6e9 + 0.5 + 3600 * np.arange(ROWS)),
        random_walk(sold=days())[["sold", "y"]],
        random_walk(year=1800.5 + np.arange(ROWS)),
        random_walk(date=[f"{1950 + i // 4}-Q{i % 4 + 1}" for i in range(ROWS)]),
    ],
)
def test_a_series_is_tested_on_its_future(load, frame):
    table = load(frame)
    splits = splitting.main_splits(table.splitting, table, table, 10)
    assert len(splits) == 10 and all(train.max() < test.min() for train, test in splits)
    assert load(frame, time="none").splitting == "random"


@pytest.mark.parametrize("keys", [{}, {"groups": "patient"}, {"time": "date"}])
def test_groups_and_time_combine_whichever_is_given(load, keys):
    patient, visit = np.divmod(np.arange(ROWS), 20)
    frame = plain().assign(patient=patient, date=days()[visit], y=plain().y + visit)
    table = load(frame, **keys)
    splits = splitting.main_splits(table.splitting, table, table, 10)
    assert len(splits) == 10
    for train, test in splits:
        assert visit[train].max() < visit[test].min()
        assert not set(patient[train]) & set(patient[test])


def test_fit_finds_the_groups_and_the_times_that_it_could_be_told():
    frame = in_groups("patient", range(20))
    series = random_walk(sold=days())
    for rows, keys in ((frame, {"groups": "patient"}), (series, {"time": "sold"})):
        x = rows.drop(columns="y")
        with pytest.warns(UserWarning, match="=False declines"):
            found = lapex.fit("map", x, rows.y, **QUICK).predict(x)
        np.testing.assert_equal(
            vars(found), vars(lapex.fit("map", x, rows.y, **QUICK, **keys).predict(x))
        )


@pytest.mark.parametrize("copy", [lambda y: y, lambda y: (1.8 * y + 32).round(3)])
def test_a_copy_of_the_target_is_no_input(load, copy):
    frame = plain().assign(other=copy(plain().y))
    assert list(load(frame).features) == [*"abc"]
    assert "other" in load(frame, keep="other").features


def test_a_feature_in_the_targets_exact_order_may_be_its_copy_or_its_cause(load):
    frame = plain().assign(y=np.exp(plain().b))
    with pytest.raises(LapexError, match=r"'b' .* drop=.* keep="):
        load(frame)
    assert "b" in load(frame, keep="b").features


@pytest.mark.parametrize(
    "columns",
    [
        {"price": np.resize([199, 249, 299, 399, 999], ROWS)},
        {"age_of_patient": np.arange(ROWS) * 7 % 60, "time_on_site": np.arange(ROWS) % 30},
        *({"rain": np.random.default_rng(seed).lognormal(0, 1, ROWS)} for seed in range(10)),
    ],
)
def test_an_ordinary_column_keeps_all_its_values(load, columns):
    table = load(plain().assign(**columns))
    for name, values in columns.items():
        np.testing.assert_allclose(table.features[name], values)


@pytest.mark.parametrize("seed", range(5))
def test_incomes_are_never_refused_and_lose_only_their_fill_values(load, seed):
    incomes = np.random.default_rng(seed).lognormal(10, 1.2, ROWS)
    incomes[:3] = -999
    np.testing.assert_allclose(load(plain().assign(y=incomes)).targets.y, incomes[3:])


def test_fit_takes_frames_of_any_type_and_labels():
    x, y = plain()[[*"abc"]], np.exp(2 * (plain().y - 10)).to_numpy()
    frames = [
        x,
        x.convert_dtypes(dtype_backend="pyarrow"),
        x.set_axis([*"xyz"], axis=1),
        x.set_axis(pd.MultiIndex.from_product([["in"], [*"abc"]]), axis=1),
    ]
    with pytest.warns(UserWarning, match="orders of magnitude"):
        first, *others = (lapex.fit("map", f, y, max_steps=5).predict(f).mean for f in frames)
    np.testing.assert_allclose(others, [first] * 3)


def test_the_code_of_a_class_is_no_input(load):
    is_high = plain().y > 10
    frame = plain().assign(code=is_high.astype(int), y=np.where(is_high, "high", "low"))
    assert list(load(frame).features) == [*"abc"]


def test_fit_leaves_out_the_target_if_it_is_still_in_x():
    with pytest.warns(UserWarning, match="'y' is the target"):
        model = lapex.fit("map", plain(), plain().y, **QUICK)
    assert error_on_new_rows(lambda x: model.predict(x).mean) < 2 * NOISE


def clean_tables():
    for name, loader, keywords in (
        ("diabetes", load_diabetes, {"scaled": False}),
        ("wine", load_wine, {}),
        ("iris", load_iris, {}),
    ):
        frame = loader(as_frame=True, **keywords).frame
        task = None if name == "diabetes" else "classification"
        yield pytest.param(frame.rename(columns={"target": "y"}), task, id=name)
    iris = load_iris(as_frame=True).frame
    yield pytest.param(iris.rename(columns={"petal width (cm)": "y"}), None, id="petals")
    lengths = iris.drop(columns="target").rename(columns={"petal length (cm)": "y"})
    yield pytest.param(lengths, None, id="petals without species")
    x, y = boston_housing_data()
    yield pytest.param(pd.DataFrame(x).add_prefix("x").assign(y=y), None, id="boston")
    yield pytest.param(plain().assign(sold=days(), age_group=np.arange(ROWS) % 6), None, id="dated")


@pytest.mark.parametrize(("frame", "task"), list(clean_tables()))
def test_a_clean_table_gets_random_splits_however_it_is_sorted(load, frame, task):
    for rows in (frame, frame.sort_values("y"), frame.sort_values(frame.columns[0])):
        table = load(rows, task=task)
        assert table.splitting == "random" and table.features.shape[1] == frame.shape[1] - 1
        assert len(table.targets) == len(frame) and table.features.notna().all(axis=None)
