"""Whether an effect is smaller than the least that would matter, or larger.

The test is Schuirmann's two one-sided tests (Lakens, 2017, is a guide for psychologists).
"""

from math import inf, isnan, nan

import numpy as np
from scipy import stats

from retold.statistics.estimate import TOLERANCE
from retold.tables.columns import TableRow

# Degrees of freedom, from many to few, among which a resampled interval's are looked up.
FREEDOMS = np.geomspace(1e6, 1, 200)


def size_tests(row: TableRow, alpha: float) -> tuple[float, float]:
    """P-values against an effect of `smallest_effect` or more, and against one of that or less."""
    smallest, estimate = row["smallest_effect"], row["estimate"]
    if row["scale"] == "logit" or any(isnan(it) for it in (smallest, row["p"], row["ci_low"])):
        return nan, nan
    # Where codes or verdicts are missing, each claim has to hold in its worst case.
    low, high = np.fmin(estimate, row["bound_low"]), np.fmax(estimate, row["bound_high"])
    below, above = (_spread(row, end, alpha) for end in ("ci_low", "ci_high"))
    inside = max(_tail(low + smallest, *below), _tail(smallest - high, *above))
    outside = min(_tail(low - smallest, *below), _tail(-smallest - high, *above))
    return inside, min(1.0, 2 * outside)


def _spread(row: TableRow, end: str, alpha: float) -> tuple[float, float]:
    """One side's error and degrees of freedom: the row's own, or more if its interval is wider."""
    if row["scale"] == "proportion" and row["ci_low"] <= -1 and row["ci_high"] >= 1:
        return inf, inf
    margin = abs(row[end] - row["estimate"])
    if row["df"] > 0:
        return max(row["se"], margin / float(stats.t.isf(alpha / 2, row["df"]))), row["df"]
    critical = np.asarray(stats.t.isf(alpha / 2, FREEDOMS))
    if not row["se"] > TOLERANCE:
        return margin / critical[0], inf
    df = float(np.interp(margin / row["se"], critical, FREEDOMS))
    return max(row["se"], margin / critical[-1]), df


def _tail(distance: float, se: float, df: float) -> float:
    return float(stats.t.sf(distance / max(se, TOLERANCE), df))
