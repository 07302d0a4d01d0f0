"""The thesis's one-dimensional data, with noise that varies and gaps in the training set."""

import numpy as np

from lapex.records import Arrays

THESIS_STATE = 70
POINTS, TEST_SHARE = 750, 0.15
TRAINED_RANGES = ((-5, 1), (3, 5))


def true_mean(x: np.ndarray) -> np.ndarray:
    return np.select([x < -5, x > 5], [5.0, -5.0], 3 * (np.sin(x) + np.sin(2 * x)))


def true_noise(x: np.ndarray) -> np.ndarray:
    """The noise's standard deviation."""
    regions = [(x > -4) & (x < -2), (x > 1) & (x < 3), np.abs(x) > 5]
    return np.select(regions, [1.5, 5.0, 2.5], 0.5)


def in_distribution(x: np.ndarray) -> np.ndarray:
    return np.any([(x > low) & (x < high) for low, high in TRAINED_RANGES], axis=0)


def split(state: int = THESIS_STATE) -> Arrays:
    """Draw the points and split them, all from one random state."""
    from sklearn.model_selection import train_test_split  # the figures needn't import it

    random = np.random.RandomState(state)
    x = np.linspace(-7, 7, POINTS) + 0.2 * random.randn(POINTS)
    y = true_mean(x) + true_noise(x) * random.randn(POINTS)
    x_train, x_test, y_train, y_test = train_test_split(
        x, y, test_size=TEST_SHARE, random_state=random
    )
    kept = in_distribution(x_train)
    return {
        "x_train": x_train[kept, None],
        "y_train": y_train[kept],
        "x_test": x_test[:, None],
        "y_test": y_test,
        "in_distribution": in_distribution(x_test),
        "x_all": x,
        "y_all": y,
        "x_grid": np.linspace(-7.5, 7.5, 301)[:, None],
    }
