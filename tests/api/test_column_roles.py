"""`groups`, `time` and `log` in `lapex.fit`, and the kinds of column that it encodes."""

import datetime

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import lapex
from lapex.support.errors import LapexError

QUICK = {"hidden": (16,), "max_steps": 300}
X = np.random.default_rng(0).uniform(1, 3, (60, 2))
Y = np.exp(X[:, 0] + np.random.default_rng(1).normal(0, 0.3, 60))


def covered(prediction, y):
    low, high = prediction.interval()
    return ((low < y) & (y < high)).mean()


def sites(count, rows, seed):
    """Each site has an offset that its features give away, and that a new site doesn't share."""
    random, site = np.random.default_rng(seed), np.arange(count).repeat(rows)
    x = random.normal(size=(count, 4))[site] + random.normal(0, 0.01, (len(site), 4))
    return x, x[:, 0] + random.normal(size=count)[site], site


def test_groups_make_the_intervals_hold_on_new_groups():
    (x, y, site), (new_x, new_y, _) = sites(30, 8, 0), sites(500, 1, 1)
    grouped = lapex.fit("map", x, y, groups=site, max_steps=600)
    assert covered(grouped.predict(new_x), new_y) > 0.85
    assert covered(lapex.fit("map", x, y, as_is=True, max_steps=600).predict(new_x), new_y) < 0.7


def test_copies_of_rows_leave_the_intervals_honest():
    (x, y, _), (new_x, new_y, _) = sites(50, 1, 0), sites(500, 1, 1)
    model = lapex.fit("map", x.repeat(6, 0), y.repeat(6), max_steps=600)
    assert covered(model.predict(new_x), new_y) > 0.85


@pytest.mark.parametrize("method", ["map", "hyper_ensemble"])
def test_time_scores_only_the_later_rows_and_a_named_column_is_no_input(method):
    days = pd.Timestamp(2024, 1, 1) + pd.to_timedelta(np.arange(60)[::-1], "D")
    frame = pd.DataFrame({"a": X[:, 0], "day": days})
    model = lapex.fit(method, frame, Y, time="day", max_steps=20, members=2)
    assert sorted(model._scaled.estimator.held_out.rows.tolist()) == list(range(30))
    assert model.predict(frame[["a"]]).mean.shape == (60,)


def test_a_logged_target_is_the_log_normal_of_a_model_of_its_logarithm(tmp_path):
    frame, targets = pd.DataFrame(X, columns=["a", "b"]), pd.DataFrame({"p": Y, "q": -Y})
    lapex.fit("laplace_last", frame, targets, log=["b", "p"], **QUICK).save(tmp_path / "m")
    model, by_hand = lapex.load(tmp_path / "m"), frame.assign(b=np.log(frame.b))
    plain = lapex.fit("laplace_last", by_hand, targets.assign(p=np.log(Y)), **QUICK)
    assert model.log_evidence == pytest.approx(plain.log_evidence - np.log(Y).sum())
    model.update(frame[:5], targets[:5])
    plain.update(by_hand[:5], targets.assign(p=np.log(Y))[:5])

    found, gaussian = model.predict(frame), plain.predict(by_hand)
    expected = stats.lognorm(gaussian.std[:, 0], scale=np.exp(gaussian.mean[:, 0]))
    np.testing.assert_allclose(found.mean, np.c_[expected.mean(), gaussian.mean[:, 1]])
    np.testing.assert_allclose(found.std, np.c_[expected.std(), gaussian.std[:, 1]])
    np.testing.assert_allclose(found.interval(0.8)[1][:, 0], expected.ppf(0.9))
    np.testing.assert_allclose(found.interval(0.8)[0][:, 1], gaussian.interval(0.8)[0][:, 1])
    densities = np.c_[expected.logpdf(Y), gaussian.log_prob(targets)[:, 1]]
    np.testing.assert_allclose(found.log_prob(targets), densities)
    assert (found.log_prob(-targets)[:, 0] == -np.inf).all()
    draws = model.sample(frame, 3)[..., 0], np.exp(plain.sample(by_hand, 3)[..., 0])
    np.testing.assert_allclose(*draws)
    with pytest.raises(LapexError, match="'b' holds 0 in row 0"):
        model.predict(frame.assign(b=0))


def test_the_log_of_an_unnamed_target_and_of_a_single_row():
    prediction = lapex.fit("map", X, Y, log="y", **QUICK).predict([[2.0, 2.0]])
    low, high = prediction.interval()
    assert 0 < low[0] < np.exp(2) < high[0] and prediction.mean.shape == (1,)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"groups": "site"}, "x has no column names"),
        ({"groups": [1, 2]}, "x has 60 rows and groups= has 2"),
        ({"groups": [1] * 60}, "at least two different values"),
        ({"groups": [None, *range(59)]}, "no value in row 0"),
        ({"time": ["May"] * 60}, "needs numbers or dates"),
        ({"log": "price"}, "Unknown column in log=: 'price'"),
    ],
)
def test_a_bad_role_is_refused(keywords, message):
    with pytest.raises(LapexError, match=message):
        lapex.fit("map", X, Y, **keywords)


def test_a_wild_cell_is_named_by_its_position():
    frame = pd.DataFrame(X, range(100, 160), ["a", "b"])
    frame.iloc[7, 1] = 5000
    with pytest.warns(UserWarning, match="'b' holds 5000 in row 7,"):
        lapex.fit("map", frame, Y, max_steps=1)


@pytest.mark.parametrize(
    "make",
    [
        lambda day: datetime.date(2020, 1, 1) + datetime.timedelta(day),
        lambda day: datetime.timedelta(day),
        lambda day: pd.Period("2020-01-01") + day,
    ],
)
def test_dates_and_durations_of_any_type_count_as_days(make):
    frame = pd.DataFrame({"when": pd.Series([make(day) for day in range(60)], dtype=object)})
    found = lapex.fit("map", frame, Y, **QUICK).predict(frame).mean
    assert found == pytest.approx(lapex.fit("map", range(60), Y, **QUICK).predict(range(60)).mean)


@pytest.mark.parametrize(("trained", "asked"), [([], [np.nan]), ([np.nan], [])])
@pytest.mark.filterwarnings("ignore:'kind' has values")
def test_a_gap_among_whole_codes_leaves_the_other_rows_their_levels(trained, asked):
    x = pd.DataFrame({"kind": pd.Categorical([1, 2, 3] * 20 + trained)})
    model = lapex.fit("map", x, [5, -5, 0] * 20 + [0] * len(trained), **QUICK)
    found = model.predict(pd.DataFrame({"kind": pd.Categorical([1, 2, *asked])})).mean
    assert found[:2] == pytest.approx([5, -5], abs=0.5)
