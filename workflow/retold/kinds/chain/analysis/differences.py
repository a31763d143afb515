"""Whether a contrast's effect differs between levels, in points and on other scales."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import logit

from retold.kinds.chain.analysis.cautions import Doubt, about_the_stories
from retold.kinds.chain.analysis.cells import Sides
from retold.kinds.chain.analysis.propositions import GAP, described, usable_members
from retold.kinds.chain.analysis.sides import Members
from retold.statistics.estimate import Estimate, Floats, not_estimable
from retold.statistics.permutation import Scores, permutation_test, share_as_extreme
from retold.study.analysis import Analysis

Scale = Callable[[Floats], tuple[Floats, Floats]]
# By column: a side's mean on that scale, and the scale's slope there.
SCALES: dict[str, Scale] = {
    "p_logit": lambda mean: (logit(mean), 1 / (mean * (1 - mean))),
    "p_ratio": lambda mean: (np.log(mean), 1 / mean),
}
# Levels whose overall retention is closer than this keep about as much.
AS_MUCH = 0.05


def weighted_sum(parts: Sequence[Scores], weights: Sequence[float]) -> Scores:
    """Cells share their propositions, but each has chains of its own."""
    pairs = list(zip(parts, weights, strict=True))
    chains = [(weight**2 / (part.chain_df + 1), part.chain_df) for part, weight in pairs]
    shares = [(share, df) for share, df in chains if df]
    # Satterthwaite's degrees of freedom, if chains vary alike in every cell.
    spread = sum(share**2 / df for share, df in shares)
    return Scores(
        np.sum([weight * part.means for part, weight in pairs], axis=0),
        np.hstack([weight * part.deviations for part, weight in pairs]),
        round(sum(share for share, _ in shares) ** 2 / spread) if shares else 0,
    )


def mean_of(parts: Sequence[Scores]) -> Scores:
    return weighted_sum(parts, [1 / len(parts)] * len(parts))


def difference_test(
    members: Members, levels: Sequence[Scores], analysis: Analysis, rng: np.random.Generator
) -> Estimate:
    """Tests each level against the mean of the others, proposition by proposition.

    The p-value is that of the largest statistic, among the largest in each rearrangement.
    """
    if len(levels) < 2:
        return not_estimable("No one coder coded two levels under the same other settings.")
    usable = usable_members(members, ~np.isnan(mean_of(levels).means))
    if usable.obstacle:
        return not_estimable(usable.obstacle)
    if reason := members.where(usable.chosen).out_of_reach(analysis.alpha):
        return not_estimable(reason)
    comparison = members.where(usable.chosen).comparison()
    against_others = (np.eye(len(levels)) * len(levels) - 1) / (len(levels) - 1)
    start = rng.bit_generator.state
    tests = []
    for weights in against_others[: 1 if len(levels) == 2 else None]:
        gaps = weighted_sum(levels, weights).where(usable.chosen)
        # Every level gets the same shuffles, and its own draws for the chains' preferences.
        rng.bit_generator.state = start
        chain_rng = rng.spawn(1)[0] if len(levels) > 2 else None
        if test := permutation_test(comparison, gaps, analysis.resamples, rng, chain_rng):
            tests.append(test)
    if not tests:
        return not_estimable("The levels differ by the same amount for every proposition.")
    null = np.stack([test.null for test in tests]).max(axis=0)
    p = share_as_extreme(null, max(test.statistic for test in tests))
    return Estimate(p=p, least_p=members.where(usable.chosen).least_p, note=usable.note)


def other_scales(
    members: Members, levels: Sequence[Scores], analysis: Analysis, rng: np.random.Generator
) -> dict[str, float]:
    """The same test of the odds ratio, and of the ratio of proportions, by the delta method.

    A difference that runs the other way there is no support for the one in points, and has p = 1.
    """
    usable = usable_members(members, ~np.isnan(mean_of(levels).means)).chosen
    members, levels = members.where(usable), [level.where(usable) for level in levels]

    def effects(scores: Sequence[Scores]) -> Floats:
        comparison = members.comparison()
        return comparison.fit(comparison.by_unit(np.column_stack([it.means for it in scores])))[0]

    plain, found = effects(levels), {}
    for column, scale in SCALES.items():
        rescaled = [_rescaled(members, level, scale) for level in levels]
        highest, lowest = effects(rescaled)[[plain.argmax(), plain.argmin()]]
        test = difference_test(members, rescaled, analysis, rng)
        found[column] = test.p if highest > lowest and not np.isnan(test.p) else 1.0
    return found


def _rescaled(members: Members, scores: Scores, scale: Scale) -> Scores:
    sides = (members.focal, ~members.focal)
    mean = np.select(sides, [scores.means[side].mean() for side in sides])
    # Half an observation keeps a side that was always kept, or never, on the scale.
    least = 0.5 / (1 + np.select(sides, [side.sum() for side in sides]) * (scores.chain_df + 1))
    centre, slope = scale(mean.clip(least, 1 - least))
    return Scores(
        centre + slope * (scores.means - mean), slope[:, None] * scores.deviations, scores.chain_df
    )


def doubts_of_a_difference(
    sides: Sides,
    levels: Sequence[Scores],
    scales: Mapping[str, float],
    analysis: Analysis,
    across: bool = False,
) -> Iterator[Doubt]:
    """What else could explain a significant difference. `scales` is from `other_scales`."""
    usable = usable_members(sides.members, ~np.isnan(mean_of(levels).means)).chosen
    members = sides.members.where(usable)

    def plain(scores: Scores) -> Estimate:
        means = described(Estimate(), members, members.comparison(), scores.means[usable])
        return replace(means, estimate=means.focal_mean - means.reference_mean)

    effects = list(map(plain, levels))
    kept = np.array([(it.focal_mean + it.reference_mean) / 2 for it in effects])
    if max(scales.values()) > analysis.alpha and np.ptp(kept) >= AS_MUCH:
        failing = "odds" if scales["p_logit"] > analysis.alpha else "ratios"
        yield (
            f"One level keeps less of everything ({kept.min():.0%} against {kept.max():.0%}), "
            f"which alone changes a difference in points. Compared as {failing}, the effects may "
            "be equal.",
            "Compare conditions that keep about as much, as by asking both for one length.",
        )
    order = np.argsort([it.estimate for it in effects])
    gaps = weighted_sum([levels[order[-1]], levels[order[0]]], [1, -1])
    yield from about_the_stories(sides, gaps, plain(gaps), analysis, across, GAP)
