"""Boston house prices (Harrison and Rubinfeld 1978), from the copy that mlxtend ships.

Its feature `B` encodes an assumption about race and prices. It stays so that the results compare
with the thesis's: see docs/methods.md.
"""

from mlxtend.data import boston_housing_data
from sklearn.model_selection import train_test_split

from lapex.datasets.splits import standard_splits
from lapex.records import Arrays

THESIS_STATE = 10
TEST_SHARE = 0.25


def split(state: int = THESIS_STATE) -> Arrays:
    parts = train_test_split(*boston_housing_data(), test_size=TEST_SHARE, random_state=state)
    return dict(zip(("x_train", "x_test", "y_train", "y_test"), parts, strict=True))


def standard_split(index: int) -> Arrays:
    x, y = boston_housing_data()
    train, test = standard_splits(len(x), index + 1)[index]
    return {"x_train": x[train], "x_test": x[test], "y_train": y[train], "y_test": y[test]}
