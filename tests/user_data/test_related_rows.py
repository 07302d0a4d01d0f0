import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lapex.user_data.related_rows import RelatedRows, copies

RANDOM = np.random.default_rng(0)
quickly = settings(max_examples=40, deadline=None, derandomize=True)


def same(numbers):
    return np.equal.outer(numbers, numbers)


@pytest.mark.parametrize("target", [RANDOM.normal(size=40), ["yes", "no"] * 20])
def test_copies_are_the_rows_that_are_equal_in_every_column(target):
    inputs = pd.DataFrame(RANDOM.normal(size=(40, 2))).assign(kind=["a", None] * 20)
    drawn = np.r_[range(40), RANDOM.integers(0, 40, 60)]
    assert (same(copies(inputs.iloc[drawn], pd.DataFrame(target).iloc[drawn])) == same(drawn)).all()


def test_copies_are_found_among_coarse_inputs_by_their_target():
    drawn = np.r_[range(200), range(20)]
    inputs, target = pd.DataFrame(np.arange(200) % 4), pd.DataFrame(RANDOM.normal(size=200))
    assert (same(copies(inputs.iloc[drawn], target.iloc[drawn])) == same(drawn)).all()


@pytest.mark.parametrize("kind", [float, str])
def test_rows_of_coarse_columns_that_are_equal_by_chance_arent_copies(kind):
    product = RANDOM.integers(0, 25, 500)
    redundant = pd.DataFrame({"product": product, "price": RANDOM.uniform(size=25)[product]})
    target = pd.DataFrame((product % 3 + RANDOM.integers(0, 2, 500)).astype(kind))
    for inputs in (redundant, pd.DataFrame(RANDOM.integers(0, 4, (500, 3)))):
        assert inputs.assign(y=target[0]).duplicated().sum() > 200
        assert len(set(copies(inputs, target))) == 500


@quickly
@given(st.lists(st.integers(0, 15), min_size=2, max_size=60), st.integers(2, 10))
def test_folds_test_each_group_once_and_never_train_on_it(labels, count):
    groups = pd.factorize(np.array(labels))[0]
    folds = RelatedRows(groups).folds(count, seed=1)
    assert len(folds) == (min(count, len(set(labels))) if len(set(labels)) > 1 else 0)
    for train, test in folds:
        assert sorted([*train, *test]) == list(range(len(labels)))
        assert not set(groups[train]) & set(groups[test])
    assert sorted(row for _, test in folds for row in test) == list(range(len(labels))) * bool(
        folds
    )


@quickly
@given(st.lists(st.integers(0, 30), min_size=2, max_size=60), st.integers(1, 10))
def test_folds_in_time_train_on_exactly_the_past(times, count):
    times = np.array(times)
    folds = RelatedRows(np.arange(len(times)), times).folds(count, seed=0)
    assert bool(folds) == (len(set(times)) > 1) and len(folds) <= count
    for train, test in folds:
        assert list(train) == list(np.flatnonzero(times < times[test].min()))
    tested = [row for _, test in folds for row in test]
    assert len(tested) == len(set(tested))


@pytest.mark.parametrize("repeated", [0, 85])
def test_a_later_copy_of_a_training_row_isnt_tested(repeated):
    groups = np.r_[range(99), repeated]
    tested = [row for _, test in RelatedRows(groups, np.arange(100)).folds(5, 0) for row in test]
    assert tested == list(range(50, 99))
