"""The `adjusted` method: is this kind of content favoured, other things being equal?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from retold.kinds.chain.analysis.propositions import (
    SHARE,
    described,
    usable_members,
    with_unseen_exceptions,
)
from retold.kinds.chain.analysis.sides import Members
from retold.kinds.chain.covariates import terms_of
from retold.kinds.chain.flaws import Listed
from retold.statistics.estimate import Estimate, Floats, not_estimable, wald
from retold.statistics.permutation import Scores
from retold.statistics.regression import Regression
from retold.statistics.t_tests import Scale


@dataclass(frozen=True)
class Covariates:
    names: tuple[str, ...]
    # Members by the terms of the regression, where NaN is a value that was not given.
    values: Floats

    @classmethod
    def of(cls, members: Members, listed: Sequence[Listed], names: Sequence[str]) -> Self:
        terms = list(terms_of([listed[row].traits for row in members.row], names))
        values = np.array([term.values for term in terms], dtype=float)
        used = tuple(dict.fromkeys(term.covariate for term in terms))
        return cls(used, values.reshape(len(terms), len(members)).T)

    @property
    def in_words(self) -> str:
        *others, last = self.names or ("nothing",)
        return f"{', '.join(others)} and {last}" if others else last


def adjusted_effect(
    members: Members, scores: Scores, covariates: Covariates, alpha: float, scale: Scale = SHARE
) -> Estimate:
    """Retention on side, with the covariates and an intercept for each story."""
    coded, known = ~np.isnan(scores.means), ~np.isnan(covariates.values).any(axis=1)
    usable = usable_members(members, coded & known)
    blank = len(np.unique(members.row[coded & ~known]))
    left_out = f"Propositions left out, for a blank covariate: {blank}." if blank else usable.note
    if usable.obstacle:
        return not_estimable(usable.obstacle).noting(left_out if blank else "")
    members, scores = members.where(usable.chosen), scores.where(usable.chosen)
    comparison = members.comparison()
    if reason := members.out_of_reach(alpha):
        return not_estimable(reason)
    values = covariates.values[usable.chosen]
    regression = Regression(members.focal * 1.0, values, members.unit, members.family)
    if not regression.identified:
        return not_estimable(f"The sides cannot be told apart from {covariates.in_words}.")
    result = _tested(regression, scores, alpha)
    result = described(result, members, comparison, scores.means)
    result = with_unseen_exceptions(result, comparison, scale, alpha)
    return result.noting(f"Adjusted for {covariates.in_words}; the sides' means are not.", left_out)


def _tested(regression: Regression, scores: Scores, alpha: float) -> Estimate:
    estimates, variances = regression.fit(np.column_stack([scores.means, scores.deviations]))
    estimate, variance = float(estimates[0]), max(float(variances[0]), scores.step**2)
    # As in `propositions`: the variance between chains that the units do not account for.
    preference = max(0.0, float((estimates[1:] ** 2 - variances[1:]).sum()))
    preference *= scores.chain_df > 0
    unevenness = variance**2 / regression.df + preference**2 / max(scores.chain_df, 1)
    df = min(regression.df, (variance + preference) ** 2 / unevenness)
    return wald(estimate, (variance + preference) ** 0.5, df, alpha)
