"""The `propositions` method: is this kind of content favoured, beyond these few examples of it?"""

from dataclasses import dataclass, replace

import numpy as np

from retold.kinds.chain.analysis.sides import Members
from retold.statistics.estimate import Booleans, Estimate, Floats, not_estimable, ratio
from retold.statistics.permutation import Comparison, Scores, permutation_test
from retold.statistics.pooling import UnitValues
from retold.statistics.t_tests import Scale, on_scale, welch_test, widened
from retold.study.analysis import Analysis

ALL_ALIKE = "The propositions were all kept equally often, so their labels cannot matter."
ONE_CHAIN = "There is one chain, or all are identical: the evidence is that of one chain."
# Enough for a t test to be defined on values that are all alike, and too little to matter.
SOME_SPREAD = 1e-4
# What a proposition's value can be: its share kept, or the gap in that between two conditions.
SHARE, GAP = Scale(0, 1), Scale(-1, 1)


def score(kept: Floats) -> Scores:
    """Averages members by chains by steps, where a missing code is NaN.

    Each step has the same weight for every member, in proportion to its number of codes. So a
    member whose late codes are missing does not look better kept for it.
    """
    coded = ~np.isnan(kept)
    chains = coded.sum(axis=1)
    step_means = np.nan_to_num(ratio(np.nansum(kept, axis=1, dtype=float), chains))
    step_codes = np.where(chains > 0, chains.sum(axis=0), 0)
    step_weights = ratio(step_codes, step_codes.sum(axis=1, keepdims=True))
    shares = np.nan_to_num(ratio(step_weights, np.sqrt(chains * (chains - 1))))
    residuals = np.where(coded, kept - step_means[:, None, :], 0)
    return Scores(
        means=(step_means * step_weights).sum(axis=1),
        deviations=np.einsum("mcs,ms->mc", residuals, shares),
        chain_df=max(0, int(coded.any(axis=(0, 2)).sum()) - 1),
    )


def at_shared_steps(members: Members, kept: Floats) -> Floats:
    """Leaves an event's versions only the steps that all of them reached.

    Otherwise the version whose chains ended sooner would look better kept.
    """
    reached = ~np.isnan(kept).all(axis=1)
    lacking = np.zeros((members.event.max(initial=0) + 1, kept.shape[2]), dtype=bool)
    np.logical_or.at(lacking, members.event, ~reached & reached.any(axis=1, keepdims=True))
    return np.where(lacking[members.event][:, None, :], np.nan, kept)


def scores_of(members: Members, kept: Floats) -> Scores:
    return score(at_shared_steps(members, kept))


@dataclass(frozen=True)
class Usable:
    """The members that can be compared, and what a reader should know about the rest."""

    chosen: Booleans
    obstacle: str
    note: str


def usable_members(members: Members, coded: Booleans) -> Usable:
    two_sided = np.intersect1d(
        members.family[coded & members.focal], members.family[coded & ~members.focal]
    )
    chosen = coded & np.isin(members.family, two_sided)
    fewest = min(
        len(np.unique(members.unit[chosen & side])) for side in (members.focal, ~members.focal)
    )
    obstacle = note = ""
    if not chosen.any():
        obstacle = "No story has coded propositions on both sides of the contrast."
    elif fewest < 2:
        obstacle = (
            f"Each side needs at least two {members.unit_name.replace(' and ', ' or ')} with codes."
        )
    if lost := len(np.setdiff1d(members.row, members.row[chosen])):
        note = f"Propositions left out, as uncoded or in a story with one side only: {lost}."
    return Usable(chosen, obstacle, note)


def propositions_effect(
    members: Members,
    scores: Scores,
    analysis: Analysis,
    rng: np.random.Generator,
    scale: Scale = SHARE,
) -> Estimate:
    usable = usable_members(members, ~np.isnan(scores.means))
    if not usable.chosen.any():
        return not_estimable(usable.obstacle)
    members, scores = members.where(usable.chosen), scores.where(usable.chosen)
    comparison = members.comparison()
    reason = usable.obstacle or members.out_of_reach(analysis.alpha)
    test = None if reason else permutation_test(comparison, scores, analysis.resamples, rng)
    if test is None:
        plain = described(not_estimable(reason or ALL_ALIKE), members, comparison, scores.means)
        return replace(plain, estimate=plain.focal_mean - plain.reference_mean)
    low, high = test.interval(analysis.alpha)
    result = Estimate(test.estimate, test.se, ci_low=low, ci_high=high, p=test.p, note=usable.note)
    least_p, limited_by = max(
        (members.least_p, ""), (1 / (1 + analysis.resamples), f"{analysis.resamples:,} resamples")
    )
    result = replace(result, least_p=least_p, limited_by=limited_by)
    if not scores.deviations.any():
        result = result.noting(ONE_CHAIN)
    result = described(result, members, comparison, scores.means)
    return with_unseen_exceptions(result, comparison, scale, analysis.alpha)


def with_unseen_exceptions(
    result: Estimate, comparison: Comparison, scale: Scale, alpha: float
) -> Estimate:
    """Keeps the interval on its scale, and no narrower than rare exceptions would make it.

    Twelve propositions that were all lost cannot show that one in ten is not always kept. So the
    interval covers that of sides with these means and sizes, and half a unit more at each bound.
    """
    means = np.clip([result.focal_mean, result.reference_mean], scale.low, scale.high)
    focal, reference = map(np.full, (comparison.counts > 0).sum(axis=1), means)
    least = welch_test(focal, reference, alpha, replace(scale, step=SOME_SPREAD))
    shift, most = result.estimate - least.estimate, scale.high - scale.low
    least = replace(least, ci_low=least.ci_low + shift, ci_high=least.ci_high + shift)
    result = on_scale(widened(result, least), -most, most)
    # A corrected or an adjusted estimate can pass the end of the scale.
    return replace(result, estimate=float(np.clip(result.estimate, -most, most)))


def unit_values(members: Members, scores: Scores, scale: Scale = SHARE) -> UnitValues:
    """A value for each unit, whose mean is the effect, so that cells can be pooled."""
    chosen = usable_members(members, ~np.isnan(scores.means)).chosen
    comparison, most = members.where(chosen).comparison(), scale.high - scale.low
    values = comparison.unit_values(comparison.by_unit(scores.means[chosen, None]))
    names = list(map(str, np.unique(members.unit[chosen])))
    return UnitValues(names, values, Scale(-most, most, scores.step, reached=False))


def described(
    result: Estimate, members: Members, comparison: Comparison, means: Floats
) -> Estimate:
    """The sides' means weight the stories as the estimate does, so they differ by it."""
    values = comparison.by_unit(means[:, None])[:, 0]
    focal, reference = (values * np.abs(comparison.weights)).sum(axis=1)
    result = result.describing(*(values[side, comparison.counts[side] > 0] for side in (0, 1)))
    result = replace(result, focal_mean=float(focal), reference_mean=float(reference))
    return result.counting(comparison.size, members.unit_name).noting(members.unit_note)
