"""Codes that are missing from outputs which were otherwise coded."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from retold.kinds.chain.analysis.propositions import scores_of, usable_members
from retold.kinds.chain.analysis.sides import Members
from retold.statistics.estimate import Estimate, Floats, wald
from retold.statistics.missing import with_worst_case
from retold.statistics.t_tests import on_scale

DOUBT = (
    "Some codes are missing, and at their worst they would undo this result.",
    "Have the missing codes filled in.",
)


class Gaps(NamedTuple):
    """How far the estimate would move if every missing code went against it, or for it."""

    below: float = 0.0
    above: float = 0.0

    def minus(self, other: "Gaps") -> "Gaps":
        """Those of the difference between two effects."""
        return Gaps(self.below + other.above, self.above + other.below)

    def bounding(self, result: Estimate, alpha: float, most: float = 1) -> Estimate:
        """The result with its bounds. `most` is the largest effect that is possible."""
        if not any(self) or np.isnan(result.estimate):
            return result
        df = result.df if result.df > 0 else max(1, (result.n or 0) - 2)

        def moved(shift: float, level: float) -> Estimate:
            return wald(result.estimate + shift, result.se, df, level)

        bounded = with_worst_case(result, moved, (-self.below, self.above), alpha, DOUBT)
        low, high = np.clip([bounded.bound_low, bounded.bound_high], -most, most)
        return on_scale(replace(bounded, bound_low=low, bound_high=high), -most, most)


def gaps_in(members: Members, kept: Floats, present: Floats, stories: Sequence[str]) -> Gaps:
    """`present` has the codes of every proposition, and `stories` the story of each."""
    names, story = np.unique(stories, return_inverse=True)
    coded = ~np.isnan(present)
    outputs = np.array([coded[story == number].any(axis=0) for number in range(len(names))])
    missing = outputs[story[members.row]] & np.isnan(kept)
    if not missing.any():
        return Gaps()
    for_it = members.focal[:, None, None]
    low, high = (_difference(members, np.where(missing, it, kept)) for it in (~for_it, for_it))
    plain = _difference(members, kept)
    return Gaps(max(0.0, plain - low), max(0.0, high - plain))


def _difference(members: Members, kept: Floats) -> float:
    means = scores_of(members, kept).means
    usable = usable_members(members, ~np.isnan(means))
    if usable.obstacle:
        return np.nan
    comparison = members.where(usable.chosen).comparison()
    return float(comparison.fit(comparison.by_unit(means[usable.chosen, None]))[0][0])
