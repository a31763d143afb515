"""Whether a contrast's effect is larger under one condition than under another."""

from dataclasses import replace

import numpy as np

from retold.kinds.chain.analysis.cautions import about_the_design, doubted
from retold.kinds.chain.analysis.differences import (
    doubts_of_a_difference,
    other_scales,
    weighted_sum,
)
from retold.kinds.chain.analysis.evidence import Evidence
from retold.kinds.chain.analysis.measures.comparing import Compared
from retold.kinds.chain.analysis.propositions import GAP, propositions_effect, unit_values
from retold.kinds.chain.analysis.stories import stories_effect, story_values
from retold.statistics.estimate import Estimate, Floats, generator
from retold.statistics.permutation import Scores


def effect_difference(focal: Evidence, reference: Evidence, factor: str) -> Estimate | None:
    """Over stories, or with one story over its propositions. None if a side has only counts.

    A story's chains cannot be the units: each condition has its own favourites among the
    propositions, and more chains would only make that chance difference look certain.
    """
    one, other = (it.scores(*it.primary) for it in (focal, reference))
    if one is None or other is None:
        return None
    sides, plan, coder = focal.sides, focal.plan, focal.primary[0]
    members, analysis, gaps = sides.members, plan.analysis, weighted_sum([one, other], [1, -1])
    # The shuffles of `moderation`, which makes the same test where a factor has two levels.
    rng = generator(plan.seed, focal.cell.cell.experiment, focal.name, coder, factor)
    result = stories_effect(members, gaps, analysis.alpha, GAP)
    if not (across := result.unit == "stories"):
        result = propositions_effect(members, gaps, analysis, rng, GAP)
    if np.isnan(result.estimate):
        return result
    values = story_values if across else unit_values

    def effects(scores: Scores) -> Floats:
        """Over the propositions that have codes in both conditions."""
        means = np.where(np.isnan(gaps.means), np.nan, scores.means)
        return values(members, replace(scores, means=means)).values

    result = result.describing(effects(one), effects(other))
    if not across:
        # One story has one effect in each condition, so that has no SD.
        result = replace(result, focal_sd=np.nan, reference_sd=np.nan)
    if result.p <= analysis.alpha:
        scales = other_scales(members, [one, other], analysis, rng)
        result = doubted(
            result, doubts_of_a_difference(sides, [one, other], scales, analysis, across)
        )
    ours, theirs = (it.gaps(*it.primary) for it in (focal, reference))
    result = ours.minus(theirs).bounding(result, analysis.alpha, most=2)
    doubts = [*about_the_design(sides.flaws), (result.caution, result.would_settle)]
    return Compared(**result.row(), by_unit=replace(values(members, gaps, GAP), doubts=doubts))
