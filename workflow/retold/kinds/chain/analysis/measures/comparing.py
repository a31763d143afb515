"""t tests of a change and of a difference: over stories, or over chains if there is one story."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import isnan

import numpy as np
import pandas as pd
from scipy import stats

from retold.kinds.chain.analysis.measures.courses import Course
from retold.kinds.chain.analysis.measures.outcomes import Outcomes, at_the_cap, outcomes
from retold.statistics.estimate import TOLERANCE, Estimate, Floats, not_estimable
from retold.statistics.missing import with_worst_case
from retold.statistics.pooling import UnitValues
from retold.statistics.t_tests import Scale, mean_test, on_scale, welch_test

NO_VALUES = "No chain has a value at the steps that are compared."
NO_SHARED_STORY = "No story has values on both sides at the steps that are compared."
TIED = "This measure ties the chains of a story to each other, so a test needs several stories."
SKEWED = 0.5
# A few stories' skewness is mostly noise. With this many, half of it is believed.
HALF_BELIEVED = 8

# A value for each chain: of one condition for a change, and of two for a difference.
Sample = tuple[pd.Series, ...]


@dataclass(frozen=True)
class Compared(Estimate):
    # Each unit's value, where cells share their units and can be pooled over them.
    by_unit: UnitValues | None = None


def change(course: Course, first: int, last: int, alpha: float) -> Estimate:
    """The mean change from one step to another."""
    found = outcomes(course, first, last)
    ends = at_the_cap(course).reindex(columns=[first, last]).dropna()
    if ends.empty:
        return not_estimable(NO_VALUES)
    unit, span = _unit(ends[last]), course.limits[1] - course.limits[0]
    step = course.resolution * len(_by(unit, ends[last])) / len(ends)
    scale = Scale(-span, span, step, reached=False)

    def test(sample: Sample, level: float) -> Estimate:
        return _paired(_by(unit, sample[0]), level, scale, unit)

    result = test((found.value,), alpha)
    result = result.describing(*(_by(unit, ends[it]).to_numpy() for it in (last, first)))
    result = _qualified(result, test, [course], [found], alpha)
    return on_scale(result, -span, span)


def difference(
    focal: Course,
    reference: Course,
    first: int | None,
    last: int,
    alpha: float,
    averaged: bool = False,
) -> Estimate:
    """Two conditions' mean `outcomes`. Only the stories of both are used."""
    both = [outcomes(course, first, last, averaged) for course in (focal, reference)]
    shared = set.intersection(*(set(it.value.dropna().index.unique("story")) for it in both))
    if not shared:
        return not_estimable(NO_SHARED_STORY)
    one, other = both = [it.of_stories(shared) for it in both]
    unit, is_change = _unit(one.value), first is not None and not averaged
    span = (focal.limits[1] - focal.limits[0]) * (2 if is_change else 1)
    step = (
        min(focal.resolution, reference.resolution) * len(_by(unit, one.value)) / one.value.count()
    )
    scale = Scale(-span, span, step, reached=False)

    def test(sample: Sample, level: float) -> Estimate:
        ours, theirs = (_by(unit, it) for it in sample)
        if unit == "stories":
            return _paired(ours - theirs, level, scale, unit)
        return welch_test(ours.to_numpy(), theirs.to_numpy(), level, scale, unit)

    result = test((one.value, other.value), alpha)
    result = result.describing(*(_by(unit, it.value).to_numpy() for it in both))
    return on_scale(_qualified(result, test, [focal, reference], both, alpha), -span, span)


def _unit(values: pd.Series) -> str:
    return "stories" if len(values.dropna().index.unique("family")) > 1 else "chains"


def _by(unit: str, values: pd.Series) -> pd.Series:
    """Counterbalanced versions of a story are one story, and their chains are averaged in pairs."""
    if unit == "chains":
        return values.groupby("chain").mean().dropna()
    return values.groupby(["family", "story"]).mean().groupby("family").mean().dropna()


def _paired(gaps: pd.Series, alpha: float, scale: Scale, unit: str) -> Estimate:
    values = gaps.to_numpy()
    believed = len(values) / (len(values) + HALF_BELIEVED) if unit == "stories" else 1
    result = _allowing_for_skew(mean_test(values, alpha, scale, unit), values, believed, alpha)
    by_unit = UnitValues(list(map(str, gaps.index)), values, scale) if unit == "stories" else None
    return Compared(**result.row(), by_unit=by_unit)


def _allowing_for_skew(plain: Estimate, values: Floats, believed: float, alpha: float) -> Estimate:
    """The more cautious of the t test and Hall's (1992) cubic transformation of it.

    Lengths are skewed, and on these a plain t test finds 8% false positives. With five units the
    whole correction costs normal data 18 points of power. More chains are cheap, but stories are
    not, so only a share of their skewness is `believed`.
    """
    n = len(values)
    if n < 3 or np.ptp(values) < TOLERANCE:
        return plain
    if abs(skew := float(stats.skew(values, bias=False))) < SKEWED:
        return plain
    skew *= believed
    sd, shift = plain.se * n**0.5, skew / (6 * n)
    t = n**0.5 * (((1 + skew * plain.estimate / sd / 3) ** 3 - 1) / skew + shift)
    bounds = np.array([1, -1]) * stats.t.isf(alpha / 2, n - 1) / n**0.5
    low, high = plain.estimate - sd * 3 / skew * (np.cbrt(1 + skew * (bounds - shift)) - 1)
    p = max(plain.p, 2 * float(stats.t.sf(abs(t), n - 1)))
    wider = replace(plain, p=p, ci_low=min(plain.ci_low, low), ci_high=max(plain.ci_high, high))
    return wider.noting("The values are skewed, and the test and its interval allow for that.")


def _qualified(
    result: Estimate,
    test: Callable[[Sample, float], Estimate],
    courses: list[Course],
    found: list[Outcomes],
    alpha: float,
) -> Estimate:
    """Allows for the chains that ended early. `found` is the focal side's, and any other's."""
    if courses[0].tied and result.unit == "chains":
        return result.untestable(TIED)
    lost, chains = (sum(it) for it in zip(*((it.lost, len(it.value)) for it in found), strict=True))
    if not lost:
        return result
    who = "agents" if courses[0].has_agents else "chains"
    note = f"{lost:,} of {chains:,} {who} lack a value that this needs."
    cut = any(len(it.cut) for it in courses)
    if cut and not isnan(courses[0].cap):
        note += " A reply that the length cap cut is counted at the cap."
    doubt = (
        "The chains that lack a value could, at their worst, undo this result.",
        "Raise max_tokens, so that no reply is cut."
        if cut
        else "Find why they ended in exclusions.csv, and mend the prompt.",
    )
    ours, *theirs = found
    extremes = (ours.low, *(it.high for it in theirs)), (ours.high, *(it.low for it in theirs))
    return with_worst_case(result.noting(note), test, extremes, alpha, doubt)
