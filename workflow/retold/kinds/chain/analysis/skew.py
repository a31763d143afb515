"""A small side that is nearly always lost, or kept, may only have missed its rare exceptions.

It then looks both more extreme and more uniform than its kind is, and no shuffle can show that.
"""

import numpy as np

from retold.kinds.chain.analysis.propositions import usable_members
from retold.kinds.chain.analysis.sides import Members
from retold.statistics.estimate import Estimate, wald
from retold.statistics.permutation import Scores

# The larger side has at least this many times the units.
UNEQUAL = 1.4


def hangs_on_one_unit(members: Members, scores: Scores, result: Estimate, alpha: float) -> str:
    """A doubt, if the result fails with the error that one exception would give the smaller side.

    That error is how far its mean would move if one unit lay at the other end of the scale.
    """
    usable = usable_members(members, ~np.isnan(scores.means))
    if usable.obstacle:
        return ""
    sizes = (members.where(usable.chosen).comparison().counts > 0).sum(axis=1)
    means = np.array([result.focal_mean, result.reference_mean])
    (few, many), (small, large) = np.sort(sizes), means[np.argsort(sizes)]
    lost = small < large
    error = (1 - small if lost else small) / few
    if many < UNEQUAL * few or error <= 0 or wald(large - small, error, few - 1, alpha).p <= alpha:
        return ""
    return (
        f"The smaller side ({few} against {many}) is so small that one proposition that was always "
        f"{'kept' if lost else 'lost'} could undo this result."
    )
