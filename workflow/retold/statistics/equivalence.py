"""Whether an effect is smaller than the least that would matter, or larger.

The test is Schuirmann's two one-sided tests (Lakens, 2017, is a guide for psychologists).
"""

from functools import partial
from math import inf, isnan, nan

import numpy as np
from scipy.special import stdtr, stdtrit

from retold.statistics.estimate import TOLERANCE
from retold.tables.columns import TableRow


def size_tests(row: TableRow, alpha: float) -> tuple[float, float]:
    """P-values against an effect of `smallest_effect` or more, and against one of that or less."""
    smallest, estimate = row["smallest_effect"], row["estimate"]
    if row["scale"] == "logit" or any(isnan(it) for it in (smallest, row["p"], row["ci_low"])):
        return nan, nan
    # Where codes or verdicts are missing, each claim has to hold in its worst case.
    low, high = np.fmin(estimate, row["bound_low"]), np.fmax(estimate, row["bound_high"])
    below, above = (partial(_beyond, row, row[end], alpha) for end in ("ci_low", "ci_high"))
    inside = max(below(low + smallest), above(smallest - high))
    outside = min(below(low - smallest), above(-smallest - high))
    return inside, min(1.0, 2 * outside)


def _beyond(row: TableRow, end: float, alpha: float, distance: float) -> float:
    """The one-sided p-value of an effect this far from the estimate, towards an interval's end."""
    if row["scale"] == "proportion" and row["ci_low"] <= -1 and row["ci_high"] >= 1:
        return 0.5
    df = row["df"] if row["df"] > 0 else max(1, (row["n"] or inf) - 1)
    se, critical = np.fmax(row["se"], TOLERANCE), -stdtrit(df, alpha / 2)
    # What made the interval wider than Student's may be more error, or may be a bias. A claim
    # must survive either.
    extra = max(0, abs(end - row["estimate"]) - critical * se)
    return float(stdtr(df, -min(distance / (se + extra / critical), (distance - extra) / se)))
