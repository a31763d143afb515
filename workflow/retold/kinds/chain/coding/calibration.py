"""Whether a coder's probabilities mean what they say."""

import numpy as np

BINS = 10


def calibration_error(people: np.ndarray, probability: np.ndarray) -> float:
    """The mean gap between probability and share present, in bins of equal width."""
    bins = np.minimum(probability.ravel() * BINS, BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, (probability - people).ravel())).sum() / people.size)
