import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lapex.user_data.related_rows import RelatedRows, copies, merged

RANDOM = np.random.default_rng(0)
quickly = settings(max_examples=40, deadline=None, derandomize=True)


def same(numbers):
    return np.equal.outer(numbers, numbers)


def test_copies_are_the_rows_that_are_equal_in_every_column():
    originals = pd.DataFrame(RANDOM.normal(size=(40, 2))).assign(kind=["a", None] * 20)
    drawn = np.r_[range(40), RANDOM.integers(0, 40, 60)]
    assert (same(copies(originals.iloc[drawn])) == same(drawn)).all()


def test_rows_of_coarse_columns_that_are_equal_by_chance_arent_copies():
    table = pd.DataFrame(RANDOM.integers(0, 4, (500, 4)))
    assert table.duplicated().sum() > 200
    assert len(set(copies(table))) == 500


@quickly
@given(st.lists(st.tuples(st.integers(0, 8), st.integers(0, 8)), min_size=1, max_size=12))
def test_merging_joins_the_rows_that_a_chain_of_shared_numbers_links(pairs):
    first, second = (pd.factorize(np.array(numbers))[0] for numbers in zip(*pairs, strict=True))
    linked = np.linalg.matrix_power(same(first) | same(second), len(pairs))
    found = merged(first, second)
    assert (same(found) == linked).all() and set(found) == set(range(found.max() + 1))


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
