"""What answers, codes or verdicts that are missing could have done to a result."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from retold.statistics.estimate import Estimate

Data = TypeVar("Data")


def with_worst_case(
    result: Estimate,
    test: Callable[[Data, float], Estimate],
    extremes: tuple[Data, Data],
    alpha: float,
    doubt: tuple[str, str],
) -> Estimate:
    """Adds bounds, widens the interval to cover them, and doubts a result that they could undo.

    `extremes` are the data with everything missing filled in against the effect, and for it.
    `test` takes either, and a level. `doubt` is the cause, and what would settle it.

    The truth can be near only one bound, so each is tested one-sided (Imbens & Manski, 2004).
    """
    least, most = (test(data, 2 * alpha) for data in extremes)
    result = replace(result, bound_low=least.estimate, bound_high=most.estimate)
    if np.isnan(result.p):
        return result
    # A bound that cannot be tested still has to lie inside the interval.
    low = float(np.nanmin([result.ci_low, least.ci_low, least.estimate]))
    high = float(np.nanmax([result.ci_high, most.ci_high, most.estimate]))
    result = replace(result, ci_low=low, ci_high=high)
    return result.doubting(*doubt) if result.p <= alpha and low <= 0 <= high else result
