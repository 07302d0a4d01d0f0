"""The splits, baselines and scores of `compare`, without the workflow around them."""

import datetime
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT
from scipy import integrate, stats

import lapex
from lapex import records
from lapex.app.catalogue import make_plan
from lapex.metrics import log_normal
from lapex.pipeline.job import Job
from lapex.records import Record
from lapex.studies.own_table import report, shared_training, splitting
from lapex.studies.own_table.baselines import FittedBaseline
from lapex.studies.own_table.cross_validation import cross_validate
from lapex.studies.own_table.fitting import fit_network, save_model
from lapex.studies.own_table.row_predictions import held_out_predictions
from lapex.studies.own_table.specs import NetworkSpec
from lapex.studies.own_table.table import findings
from lapex.support.errors import LapexError
from lapex.support.registry import TABLE_BASELINES
from lapex.user_data import new_rows, stored_table

TINY = {"hidden": [8], "max_steps": 30}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def linear(rows=120, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 2)), columns=["a", "b"])
    return frame.assign(y=3 * frame.a + random.normal(0, 0.5, rows))


def study(frame, tested=None, **keys):
    frame.to_csv("t.csv", index=False)
    if tested is not None:
        tested.to_csv(keys.setdefault("test", "other.csv"), index=False)
    return make_plan(ROOT, {"data": "t.csv", "target": "y"} | keys, has_gpu=False).user_study


def all_splits(found):
    main = splitting.main_splits(found.splitting, found.table, found.tested, len(found.seeds))
    return main + splitting.gap_splits(found.table, found.gaps)


def spec(method, estimator=TINY):
    names = {"problem": "t", "method": method, "table_digest": "", "part": "random"}
    return NetworkSpec(**names, estimator=estimator)


def job(method, estimator=TINY):
    params = {"settings": spec(method).stored(), "seeds": [0, 1, 2]}
    return Job(spec(method, estimator), [0, 1, 2], params, Path(), "laptop", 1, False, 1, None)


def run(found, method, fit=None):
    stored_table.write("table.npz", found.table)
    fit = fit or partial(FittedBaseline, method)
    cross_validate(job(method), fit, ["table.npz"], "run.npz")
    return records.read("run.npz")


@pytest.mark.parametrize(("sites", "count"), [(24, 10), (4, 4)])
def test_no_split_shares_a_group(sites, count):
    site = np.arange(120) % sites
    found = study(linear().assign(site=site), groups="SITE")
    assert list(found.table.features) == ["a", "b"] and len(found.seeds) == count
    splits = all_splits(found)
    assert all(len(test) and not set(site[train]) & set(site[test]) for train, test in splits)
    assert sorted(row for _, test in splits[:count] for row in test) == list(range(120))


def test_no_split_shares_a_repeated_row():
    original = np.arange(120) % 40
    splits = all_splits(study(linear().iloc[original]))
    assert len(splits) == 12
    assert all(
        len(test) and not set(original[train]) & set(original[test]) for train, test in splits
    )


@pytest.mark.parametrize("key", ["day", "row"])
def test_every_split_in_time_trains_on_the_past(key):
    times = np.random.default_rng(0).permutation(120) // 2 if key == "day" else np.arange(120)
    found = study(
        linear().assign(day=pd.Timestamp(2024, 1, 1) + pd.to_timedelta(times, "D")), time=key
    )
    splits = all_splits(found)
    assert len(splits) == 10 and all(
        times[train].max() < times[test].min() for train, test in splits
    )


def test_a_test_file_is_scored_once_without_the_rows_that_training_gives_away():
    training, tested = linear(), linear(45, seed=1)
    tested.iloc[0], tested.iloc[1, 2] = training.iloc[5], np.nan
    found = study(training, tested[["y", "b", "a"]])
    splits = all_splits(found)
    rows = found.tested.targets.index[np.concatenate([test for _, test in splits])]
    assert sorted(rows) == list(range(4, 47)) and all(len(train) == 120 for train, _ in splits)
    np.testing.assert_allclose(found.tested.features, tested[["a", "b"]][2:])
    said = " ".join(found.warnings)
    assert "a training row: row 2." in said and "missing: row 3." in said


def test_a_test_file_loses_the_known_groups_and_the_new_classes():
    def labelled(frame, sites):
        return frame.assign(
            y=np.where(frame.y > 0, "up", "down"), site=np.resize(sites, len(frame))
        )

    tested = labelled(linear(12, seed=1), [9, 10, 11])
    tested.loc[1, "y"] = "flat"
    found = study(labelled(linear(), range(10)), tested.astype({"site": float}), groups="site")
    assert list(found.tested.targets.index - 2) == [2, 4, 5, 7, 8, 10, 11]
    assert found.tested.classes == ["down", "up"]
    assert len(found.seeds) == 3 and "verdict holds only for those" in found.warnings[-1]


def test_a_training_row_is_recognised_in_a_format_with_fewer_digits():
    tested = pd.concat([linear()[:10], linear(20, seed=1)]).astype(np.float32)
    tested.to_parquet("other.parquet", index=False)
    assert list(study(linear(), test="other.parquet").tested.targets.index) == list(range(11, 31))


def test_times_of_day_are_hours_in_any_format_and_a_far_value_gets_a_note():
    frame = linear().assign(at=[datetime.time(row % 5, 30) for row in range(120)])
    frame[:2].assign(a=[0, -555]).to_parquet("new.parquet")
    found = study(frame, predict="new.parquet")
    options, features = found.options, found.table.features
    rows, _ = new_rows.read(*found.new_rows, options=options, features=features)
    assert rows["at"].tolist() == [0.5, 1.5]
    notes = new_rows.row_warnings(rows, features).tolist()
    assert notes == ["", "'a' is far outside the training rows' range."]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"groups": "y"}, "'y' is a target"),
        ({"groups": "half"}, "at least 3 groups, and 'half' has 2"),
        ({"groups": "gappy"}, "needs a value in 'gappy' for row 2"),
        ({"time": "half"}, "dates or numbers in 'half'"),
        ({"time": "a", "seeds": "10"}, "picks among the 10 splits"),
        ({"log": "a"}, r"t\.csv: log= needs positive numbers, and 'a' holds -0\.53.* in row 4"),
        ({"log": "half"}, "log= needs numbers"),
        ({"test": "t.csv"}, "no row to test on.* repeating a training row"),
        ({"baselines": "liner"}, "Did you mean 'linear'"),
    ],
)
def test_a_key_that_cant_work_is_refused(keys, message):
    with pytest.raises(LapexError, match=message):
        study(linear().assign(half=["p", "q"] * 60, gappy=[None, *np.arange(119) % 7]), **keys)


def test_another_sheet_is_another_study():
    with pd.ExcelWriter("t.xlsx") as book:
        for seed, sheet in enumerate(("north", "south")):
            linear(seed=seed).to_excel(book, sheet_name=sheet, index=False)
    names = []
    for sheet in ("north", "south", "north"):
        (found := study(linear(), data="t.xlsx", sheet=sheet)).claim()
        names.append(found.name)
    assert names == ["t", "t_2", "t"]


def test_calls_with_other_splits_or_new_rows_share_no_file():
    calls = {}, {"seeds": "0"}, {"seeds": "1,2"}, {"splits": 5}
    assert len({study(linear(), **keys).file_of("random") for keys in calls}) == len(calls)
    paths = "new.csv", "jan/new.csv", "feb/new.csv", "new.txt"
    for path in map(Path, paths):
        path.parent.mkdir(exist_ok=True)
        linear(5).to_csv(path, index=False)
    assert len({study(linear(), predict=path).predictions[0] for path in paths}) == len(paths)


def test_the_baselines_follow_their_key_and_the_size_of_the_table():
    assert study(linear(), methods="map").baselines == list(TABLE_BASELINES)
    assert study(linear(), baselines="none").baselines == []
    named = study(linear(), methods="map,boosting", baselines="linear")
    assert (named.methods, named.baselines) == (("map",), ["linear", "boosting"])
    large = study(linear(3001))
    assert "gaussian_process" not in large.baselines and "isn't run" in large.announcement()


@pytest.mark.parametrize(
    ("name", "deviation", "tolerance"),
    [
        ("constant", np.hypot(3, 0.5), 0.05),
        ("linear", 0.5, 0.05),
        ("gaussian_process", 0.5, 0.05),
        ("boosting", 0.5, 0.3),
    ],
)
def test_a_baseline_nears_the_best_nll_of_its_kind_and_covers(name, deviation, tolerance):
    new = linear(3000, seed=1)
    found = FittedBaseline(name, study(linear(250)).table, 0).predict(new[["a", "b"]])
    normal = stats.norm(found["mean"][:, 0], np.sqrt(found["aleatoric"] + found["epistemic"])[:, 0])
    best = stats.norm(0, deviation).entropy()
    assert -normal.logpdf(new.y).mean() == pytest.approx(best, abs=tolerance)
    assert (abs(normal.cdf(new.y) - 0.5) < 0.475).mean() == pytest.approx(0.95, abs=0.03)


@pytest.mark.parametrize("name", TABLE_BASELINES)
def test_a_baseline_classifies_and_allows_for_a_class_that_it_hasnt_seen(name):
    def labelled(frame):
        return frame.assign(y=np.where(frame.y > 0, "up", "down"))

    frame, new = labelled(linear(150)), labelled(linear(1000, seed=1))
    frame.loc[0, "y"] = "rare"
    table = study(frame).table.subset(np.arange(1, 150))
    found = FittedBaseline(name, table, 0).predict(new[["a", "b"]])["probabilities"]
    nll = -np.log(np.where(new.y == "up", found[:, 2], found[:, 0])).mean()
    best = (
        stats.bernoulli(0.5 if name == "constant" else stats.norm.cdf(6 * new.a)).entropy().mean()
    )
    assert best - 0.03 < nll < best + 0.12 and 0 < found[:, 1].min() <= found[:, 1].max() < 0.1
    np.testing.assert_allclose(found.sum(1), 1)


def test_the_scores_of_a_logged_target_are_in_its_units():
    truth, y = stats.lognorm(0.7, scale=30), 55.0
    found = log_normal.all_scores(np.full(2, y), np.full(2, truth.mean()), np.full(2, truth.var()))
    crps = integrate.quad(lambda t: truth.cdf(t) ** 2, 0, y)[0]
    crps += integrate.quad(lambda t: truth.sf(t) ** 2, y, np.inf)[0]
    expected = {"crps": crps, "nll": -truth.logpdf(y), "rmse": y - truth.mean(), "coverage": 100}
    assert {name: found[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("method", ["map", "laplace_subnet", "laplace_last_mc"])
@pytest.mark.parametrize("folds", [5, None])
def test_a_shared_training_gives_what_the_method_gives_alone(method, folds):
    table, estimator = study(linear()).table, TINY | {"validation_folds": folds}
    trained = shared_training.train(spec("map", estimator), table, 3)
    records.write("t.npz", Record("trainings", {}, records.grouped(3, trained)))
    shared = fit_network(spec(method, estimator), table, 3, ["t.npz"])
    alone = lapex.fit(method, table.features, table.targets.y, seed=3, **estimator)
    np.testing.assert_equal(*(vars(m.predict(table.features)) for m in (shared.model, alone)))
    assert shared.earlier_seconds == trained["seconds"] > 0


def failing_on(*seeds):
    def fit(table, seed):
        if seed in seeds:
            raise ZeroDivisionError("oops")
        return FittedBaseline("linear", table, seed)

    return fit


def test_a_failed_split_is_named_and_the_other_methods_are_judged():
    found = study(linear())
    runs = [run(found, "map", failing_on(1)), run(found, "constant"), run(found, "linear")]
    first, second = findings(runs, "t.csv").verdicts
    assert first.startswith("Use linear.")
    assert second.startswith("map failed on a split") and "ZeroDivisionError('oops')" in second
    marks = held_out_predictions(runs).groupby("method").verdict.first().to_dict()
    assert marks == {"map": "", "constant": "", "linear": "best"}


def test_there_is_a_report_although_every_method_failed():
    runs = [run(study(linear()), "map", failing_on(0, 1, 2))]
    assert findings(runs, "t.csv").verdicts[0].startswith("No verdict")
    assert report.draw(runs)[0].caption == "Every method failed."


def test_a_model_that_couldnt_be_fitted_gives_the_reason():
    hopeless = job("map", estimator=TINY | {"learning_rate": 1e30, "gradient_clip": None})
    save_model(hopeless, study(linear()).table, [], "map.npz")
    with pytest.raises(LapexError, match=r"holds no model, because the fit failed\. .*diverged"):
        lapex.load("map.npz")
