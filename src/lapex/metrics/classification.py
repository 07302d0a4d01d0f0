"""Accuracy and calibration of class probabilities (n, classes), given each row's class (n,)."""

import numpy as np
from scipy.special import entr

BINS = 15
LEAST_PROBABILITY = 1e-12
"""A floor on probabilities, so that one confident mistake doesn't make the NLL infinite."""


def binned(confidence: np.ndarray, is_right: np.ndarray) -> np.ndarray:
    """Return each bin's number of rows, summed confidence and number correct: (3, BINS)."""
    bins = np.ceil(confidence * BINS).astype(int).clip(1, BINS) - 1
    return np.array([np.bincount(bins, w, BINS) for w in (None, confidence, 1.0 * is_right)])


def reliability(y: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Bin the predicted class's confidence. Adding such tables pools several test sets."""
    return binned(probabilities.max(1), probabilities.argmax(1) == y)


def _calibration_error(table: np.ndarray) -> float:
    return float(np.abs(table[1] - table[2]).sum() / table[0].sum())


def class_scores(y: np.ndarray, probabilities: np.ndarray) -> dict[str, float]:
    """Accuracy, ECE and SCE are percentages. The Brier score sums over the classes."""
    truth = np.equal.outer(y, range(probabilities.shape[1]))
    by_class = map(_calibration_error, map(binned, probabilities.T, truth.T))
    return {
        "accuracy": 100 * float(np.mean(probabilities.argmax(1) == y)),
        "nll": float(-np.log(probabilities[truth].clip(LEAST_PROBABILITY)).mean()),
        "brier": float(np.square(probabilities - truth).sum(1).mean()),
        "ece": 100 * _calibration_error(reliability(y, probabilities)),
        "sce": 100 * float(np.mean(list(by_class))),
    }


def entropies(probabilities: np.ndarray) -> np.ndarray:
    return entr(probabilities).sum(-1)


def auroc(usual: np.ndarray, unusual: np.ndarray) -> float:
    """The chance, in percent, that an unusual row scores above a usual one."""
    from sklearn.metrics import roc_auc_score  # takes a second, and no other score needs it

    is_unusual = np.repeat([False, True], [len(usual), len(unusual)])
    return 100 * float(roc_auc_score(is_unusual, np.r_[usual, unusual]))
