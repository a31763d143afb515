"""Designs that no data could bring to alpha. `check` imports this: keep it light."""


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
