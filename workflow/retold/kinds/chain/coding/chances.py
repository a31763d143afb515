"""Between probabilities and log odds."""

from math import log, tanh


def chance(odds: float) -> float:
    return (1 + tanh(odds / 2)) / 2


def log_odds(probability: float, surest: float) -> float:
    """No probability counts as above `surest`, or as below 1 - `surest`."""
    bounded = min(max(probability, 1 - surest), surest)
    return log(bounded / (1 - bounded))
