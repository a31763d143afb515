"""The `stories` method: does the effect hold from story to story?"""

import numpy as np

from retold.kinds.chain.analysis.propositions import SHARE, usable_members
from retold.kinds.chain.analysis.sides import Members
from retold.statistics.estimate import Estimate, Floats, Integers, not_estimable, skipped
from retold.statistics.permutation import Scores
from retold.statistics.pooling import UnitValues
from retold.statistics.t_tests import Scale, mean_test


def stories_effect(
    members: Members, scores: Scores, alpha: float, scale: Scale = SHARE
) -> Estimate:
    """A t test on one difference a story. Counterbalanced versions are one story."""
    if len(np.unique(members.family)) < 2:
        return skipped("This test needs at least two stories.")
    stories, focal, reference = _by_story(members, scores)
    if len(stories) < 2:
        return not_estimable("Fewer than two stories have codes on both sides of the contrast.")
    own = story_values(members, scores, scale)
    result = mean_test(own.values, alpha, own.scale, "stories").describing(focal, reference)
    return result.noting(usable_members(members, ~np.isnan(scores.means)).note)


def story_values(members: Members, scores: Scores, scale: Scale = SHARE) -> UnitValues:
    """Each story's effect."""
    stories, focal, reference = _by_story(members, scores)
    most, step = scale.high - scale.low, 2 * len(stories) * scores.step
    return UnitValues(
        list(map(str, stories)), focal - reference, Scale(-most, most, step, reached=False)
    )


def _by_story(members: Members, scores: Scores) -> tuple[Integers, Floats, Floats]:
    """The stories with codes on both sides, and each side's mean in them."""
    chosen = usable_members(members, ~np.isnan(scores.means)).chosen
    coded, means = members.where(chosen), scores.means[chosen]
    stories, story = np.unique(coded.family, return_inverse=True)
    focal, reference = (
        np.bincount(story, means * side) / np.bincount(story, side)
        for side in (coded.focal, ~coded.focal)
    )
    return stories, focal, reference
