"""Shares out one sample's decisions among all the contrasts and cells that need them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from retold.checking.pair_sampling import (
    FEWEST_DECISIONS,
    Booleans,
    Floats,
    Integers,
    chances_in_proportion,
)

# A draw may give a contrast a few less than its share.
SAFE_DECISIONS = FEWEST_DECISIONS + 3
ROUNDS = 25


@dataclass(frozen=True)
class Stake:
    """How far each pair's code could move one contrast, in one cell."""

    name: str
    # Labels in the index of the pairs' table.
    rows: Integers
    sizes: Floats


def combined_sizes(stakes: Iterable[Stake], pairs: int) -> Floats:
    """Chances in proportion to these make the sum of the contrasts' variances least."""
    squares = np.zeros(pairs)
    for stake in stakes:
        squares[stake.rows] += stake.sizes**2
    return np.sqrt(squares)


def share_out(stakes: Sequence[Stake], count: int, known: Booleans, covered: Booleans) -> Floats:
    """Each pair's chance. If `count` allows it, no contrast gets too few for a check.

    Earlier samples already speak for the pairs that they `covered`, so new pairs get more.
    """
    need = ~known * np.where(covered, count / (count + (known & covered).sum()), 1)
    wanted = np.array([min(SAFE_DECISIONS, len(it.rows)) - known[it.rows].sum() for it in stakes])
    best = chances = chances_in_proportion(need * combined_sizes(stakes, len(known)), count)
    for _ in range(ROUNDS):
        expected = np.array([chances[it.rows].sum() for it in stakes])
        if (expected > wanted - 0.5).all():
            return chances
        raised = np.maximum(1, wanted / np.maximum(expected, 1e-9))
        stakes = [replace(it, sizes=it.sizes * by) for it, by in zip(stakes, raised, strict=True)]
        chances = chances_in_proportion(need * combined_sizes(stakes, len(known)), count)
    return best


def too_thin(
    stakes: Sequence[Stake], coded: Booleans, chances: Floats, drawn: Integers
) -> list[str]:
    """A warning, if any contrast would get too few decisions."""
    asked = coded.copy()
    asked[drawn] = True
    thin = [it for it in stakes if asked[it.rows].sum() < min(FEWEST_DECISIONS, len(it.rows))]
    if not thin:
        return []
    lacking = sum(max(0, SAFE_DECISIONS + 2 - int(coded[it.rows].sum())) for it in stakes)
    needed = min(10 * ceil(max(lacking, len(drawn) + 1) / 10), np.count_nonzero(chances))
    names = "; ".join(it.name for it in thin[:3]) + f"; and {len(thin) - 3} more" * (len(thin) > 3)
    return [
        f"warning: A check takes {FEWEST_DECISIONS} decisions for each contrast, model and "
        f"condition. These get fewer: {names}. Export again with --decisions {needed}."
    ]
