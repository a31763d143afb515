"""Designs that no data could bring to alpha. `check` imports this: keep it light."""

from math import pi


def out_of_reach(least_p: float, alpha: float, units: str) -> str:
    """Why a test can never be significant, or nothing if it can.

    `least_p` is its p-value on the most extreme data, and `units` is such as "4 questions".
    """
    if least_p <= alpha:
        return ""
    return f"With {units}, no data could give a p-value of {alpha:g} or less."


def least_p_of_signs(units: int) -> float:
    """Of a test that flips each unit's sign."""
    return min(1.0, 2 * 0.5**units)


def t_can_reach(t: float, df: float, alpha: float) -> bool:
    """Whether this t is significant. SciPy, which is slow to load, is asked only if it is close."""
    if 2 / (pi * t) <= alpha:
        return True
    from scipy.special import stdtr

    return bool(2 * stdtr(df, -t) <= alpha)
