"""What each chain gives a test, and what the chains that ended early might have given."""

from collections.abc import Collection
from math import isnan
from typing import NamedTuple

import numpy as np
import pandas as pd

from retold.kinds.chain.analysis.measures.courses import Course


class Outcomes(NamedTuple):
    """Each has an entry for every chain."""

    # Missing for a chain that lacks a value, unless it is counted at the cap.
    value: pd.Series
    # The same, with the least and the most that such a chain is taken to allow.
    low: pd.Series
    high: pd.Series

    @property
    def lost(self) -> int:
        return int((self.value.isna() | (self.low != self.high)).sum())

    def of_stories(self, stories: Collection[str]) -> "Outcomes":
        return Outcomes(*(it[it.index.isin(stories, level="story")] for it in self))


def outcomes(course: Course, first: int | None, last: int, averaged: bool = False) -> Outcomes:
    """Each chain's mean over the steps, its change over them, or its value at the last.

    A lost chain might have strayed from its story's mean as far as any chain was seen to. One that
    the length cap ended might also have been twice as long as the cap.
    """
    seen = _reduced(course.values, first, last, averaged)
    if seen.notna().all():
        return Outcomes(seen, seen, seen)
    value = _reduced(at_the_cap(course), first, last, averaged)
    by_story = seen.groupby("story")
    centre = by_story.transform("mean").where(by_story.transform("count") > 1)
    farthest = (seen - centre).abs().max()
    low = seen.fillna((centre - farthest).clip(lower=seen.min())).fillna(seen.min())
    high = seen.fillna((centre + farthest).clip(upper=seen.max())).fillna(seen.max())
    if (capped := seen.isna() & value.notna()).any():
        cut_at_last = course.cut.reindex(seen.index) == last
        low = low.mask(capped, value.where(cut_at_last, np.fmin(low, value)))
        high = high.mask(capped, np.fmax(high, value + course.cap))
    return Outcomes(value, low, high)


def at_the_cap(course: Course) -> pd.DataFrame:
    """The values, where a chain that the length cap ended stays at the cap from then on."""
    if isnan(course.cap) or course.cut.empty:
        return course.values
    ended = course.cut.reindex(course.values.index).to_numpy(dtype=float)
    later = course.values.columns.to_numpy() >= ended[:, None]
    # An agent may speak again after a reply that was cut.
    return course.values.mask(later & course.values.isna(), course.cap)


def _reduced(values: pd.DataFrame, first: int | None, last: int, averaged: bool) -> pd.Series:
    if averaged:
        return values.reindex(columns=range(max(1, first or 1), last + 1)).mean(
            axis=1, skipna=False
        )
    ends = values.reindex(columns=[last] if first is None else [first, last])
    return ends[last] if first is None else ends[last] - ends[first]
