"""Where chains settle: last = a + b * first, so the position is a / (1 - b).

Perez et al. (2025) fit that line by least squares. Noise in each text flattens such a line, and so
passes for a pull. The `instrument` method takes the slope from what two successive steps share.
"""

from math import nan

import numpy as np
import pandas as pd
from scipy import stats

from retold.kinds.chain.analysis.measures.courses import Course
from retold.statistics.estimate import TOLERANCE, Floats
from retold.tables.columns import TableRow

INSTRUMENT, PUBLISHED = "instrument", "published"
# Beyond this share of chains ended by the length cap, the rest are a narrowed sample.
MOST_CUT = 0.05

NO_VALUES = "No chain has a value at all the steps that this needs."
ONE_START = "Every chain has the same value at the first step, so no line can be fitted."
UNRELATED = "A chain's value at one step says nothing of its next, so no line can be fitted."
NO_PULL = "The slope is not between -1 and 1, so the chains near no one value."
NO_CLEAR_PULL = "There is no position: the data also fit chains that never settle."
FEW_UNITS = "A pull cannot be told from noise without three {} that start from different values."
TIED = "This measure ties the chains of one story to each other, so it takes three stories."
CUT = "The length cap ended {:.0%} of the chains, which looks like a pull. Raise max_tokens."
OFF_SCALE = "There is no position: the line leads to a value that this measure cannot take."
BEYOND = "The position lies beyond every value that was seen, so it is an extrapolation."
ONE_STORY = "With one story, this shows where that story goes, and not where others would."
DESCRIPTIVE = "The published estimator takes noise for a pull, so it has no interval."


def attractor(course: Course, alpha: float) -> TableRow:
    """The line from step 2, with step 1 as its instrument. With two steps, the source is that.

    It has a position only where the strength's interval excludes 0.
    """
    early = 1 if course.last_step > 2 else 0
    row, left_out = _fitted(course, early, early + 1, INSTRUMENT)
    if left_out is None:
        return row
    if course.cut.size > MOST_CUT * len(course.values):
        return row | {"note": CUT.format(course.cut.size / len(course.values))}
    if course.tied and row["unit"] == "chains":
        return row | {"note": TIED}
    if row["n"] < 3 or np.isnan(left_out).any():
        return row | {"note": FEW_UNITS.format(row["unit"])}
    # The jackknife: with few stories, a bootstrap's intervals are too narrow.
    spread = np.cov(left_out) * (row["n"] - 1) ** 2 / row["n"]
    spread *= stats.t.isf(alpha / 2, row["n"] - 1) ** 2
    slope, margin = abs(row["slope"]), spread[1, 1] ** 0.5
    strengths = np.clip([1 - slope, 1 - slope - margin, 1 - slope + margin], 0, 1)
    row |= dict(zip(("strength", "strength_low", "strength_high"), strengths, strict=True))
    if row["strength_low"] <= TOLERANCE:
        return row | {"status": "ok", "note": NO_CLEAR_PULL}
    row = _placed(row, course)
    if "position" not in row:
        return row
    low, high = np.clip(_fieller(row["intercept"], 1 - row["slope"], spread), *course.limits)
    return row | {"position_low": low, "position_high": high}


def published_attractor(course: Course, from_step: int) -> TableRow:
    """Perez et al.'s estimate, to compare with their figures. It tests nothing."""
    row, left_out = _fitted(course, from_step, from_step, PUBLISHED)
    if left_out is None:
        return row
    if abs(row["slope"]) >= 1 - TOLERANCE:
        return row | {"note": NO_PULL}
    return _placed(row | {"strength": 1 - abs(row["slope"])}, course, DESCRIPTIVE)


def _fitted(
    course: Course, instrument: int, first: int, method: str
) -> tuple[TableRow, Floats | None]:
    """The row with its line, and the intercept and slope without each unit in turn."""
    last = course.last_step
    row: TableRow = {"method": method, "from_step": first, "to_step": last}
    row["status"] = "not_estimable"
    if last <= first:
        return row | {"note": "The chains have no later step."}, None
    values = course.at(instrument, first, last)
    families = pd.factorize(values.index.get_level_values("family"))[0]
    by_story = len(set(families)) > 1
    units, unit = (families, "stories") if by_story else (np.arange(len(values)), "chains")
    row |= {"chains": len(values), "n": len(set(units)), "unit": unit}
    if values.empty or np.ptp(values.to_numpy()[:, 0]) <= TOLERANCE:
        return row | {"note": NO_VALUES if values.empty else ONE_START}, None
    # Sums of products about the mean lose no digits.
    centre = values.to_numpy()[:, 1].mean()
    z, x, y = values.to_numpy().T - centre
    terms = (z**0, z, x, y, z * x, z * y, np.abs(z * x))
    sums = np.stack([np.bincount(units, it) for it in terms])
    intercept, slope = _line(sums.sum(axis=1), centre)
    if np.isnan(slope):
        return row | {"note": UNRELATED}, None
    left_out = _line(sums.sum(axis=1, keepdims=True) - sums, centre)
    return row | {"intercept": intercept, "slope": slope}, left_out


def _line(sums: Floats, centre: float) -> Floats:
    """Intercept and slope: b = cov(z, y) / cov(z, x). Missing if z and x do not covary."""
    n, z, x, y, zx, zy, size = sums
    with np.errstate(invalid="ignore", divide="ignore"):
        shared = zx - z * x / n
        slope = (zy - z * y / n) / np.where(np.abs(shared) > TOLERANCE * size, shared, nan)
        return np.array([(y - slope * x) / n + centre * (1 - slope), slope])


def _placed(row: TableRow, course: Course, *notes: str) -> TableRow:
    """The row with its position, if that is a value that the measure can take."""
    position, (low, high) = row["intercept"] / (1 - row["slope"]), course.limits
    if not low <= position <= high:
        return row | {"status": "ok", "note": " ".join([OFF_SCALE, *notes])}
    if not np.nanmin(course.values) <= position <= np.nanmax(course.values):
        notes += (BEYOND,)
    if row["unit"] == "chains":
        notes += (ONE_STORY,)
    return row | {"position": position, "status": "ok", "note": " ".join(notes)}


def _fieller(a: float, pull: float, spread: Floats) -> tuple[float, float]:
    """Every m for which a - m * pull could be zero. `spread` is t² times the covariance of a, b."""
    square, half, rest = pull**2 - spread[1, 1], a * pull + spread[0, 1], a**2 - spread[0, 0]
    root = max(0.0, half**2 - square * rest) ** 0.5
    return (half - root) / square, (half + root) / square
