"""Shares out one sample's decisions among all the contrasts and cells that need them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import ceil

import numpy as np
import pandas as pd

from retold.kinds.chain.analysis.grids import positions
from retold.kinds.chain.analysis.sides import PRESENT, Members, members_of
from retold.kinds.chain.analysis.states import expected_outcomes, member_weights
from retold.kinds.chain.design import ChainExperiment
from retold.kinds.chain.sheets.pair_sampling import (
    FEWEST_DECISIONS,
    Booleans,
    Floats,
    Integers,
    chances_in_proportion,
)
from retold.statistics.frames import Cell, split
from retold.study.records import RESOLUTION_TAGS

# A draw may give a contrast a few less than its share.
SAFE_DECISIONS = FEWEST_DECISIONS + 3
ROUNDS = 25
# The share of the sample that ignores the coder's confidence, which may be misplaced.
DISTRUST = 0.2


@dataclass(frozen=True)
class Influence:
    """How far each pair's code could move one contrast, in one cell."""

    name: str
    # Labels in the index of the pairs' table.
    rows: Integers
    sizes: Floats


def influences(
    designs: Mapping[str, ChainExperiment], pairs: pd.DataFrame, propositions: pd.DataFrame
) -> Iterator[Influence]:
    """Of each contrast, in each model and condition."""
    for place, own in split(pairs[pairs["experiment"].isin(designs)], *Cell._fields):
        cell = Cell(*place)
        listed = propositions[propositions["experiment"] == cell.experiment]
        rows, expected = positions(own, listed), expected_outcomes(own)
        for name, contrast in designs[cell.experiment].contrasts.items():
            sizes = pair_sizes(members_of(listed, contrast), rows, expected)
            if (used := sizes > 0).any():
                label = f"{name} ({cell.experiment}, {cell.label})"
                yield Influence(label, own.index.to_numpy()[used], sizes[used])


def pair_sizes(members: Members, rows: Integers, expected: Mapping[str, Floats]) -> Floats:
    """|a| (0.8 s + 0.2 mean s), for a pair's weight a and the coder's doubt s = √(q(1 − q)).

    Where resolutions are compared, |a| is the most that the pair can move the effect, and |a| s
    is the standard deviation of that move. `rows` places each pair in the list of propositions.
    """
    listed = max(rows.max(initial=0), members.row.max(initial=0)) + 1
    weights = member_weights(members) / np.bincount(rows, minlength=listed).clip(1)[members.row]
    # What each proposition adds if it is absent, and under each resolution.
    values = np.zeros((listed, 1 + len(RESOLUTION_TAGS)))
    for column, tag in enumerate(RESOLUTION_TAGS, start=1):
        counted = np.isin(members.outcome, (PRESENT, tag))
        values[:, column] = np.bincount(members.row, weights * counted, listed)
    # A proposition on both sides may cancel out of the effect, but not out of its error.
    reach = np.maximum(np.ptp(values, axis=1), np.bincount(members.row, abs(weights), listed) / 8)
    if not (used := reach[rows] > 0).any():
        return np.zeros(len(rows))
    chances = np.stack([1 - expected[PRESENT], *(expected[tag] for tag in RESOLUTION_TAGS)], axis=1)
    deviations = values[rows] - (chances * values[rows]).sum(axis=1, keepdims=True)
    doubt = np.sqrt((chances * deviations**2).sum(axis=1)) / np.where(used, reach[rows], 1)
    sizes = np.zeros(len(rows))
    sizes[used] = reach[rows][used] * hedged(doubt[used])
    return sizes


def hedged(doubt: Floats) -> Floats:
    """The coder's doubt of each pair, drawn towards its mean."""
    return (1 - DISTRUST) * doubt + DISTRUST * float(doubt.mean())


def combined_sizes(influences: Iterable[Influence], pairs: int) -> Floats:
    """Chances in proportion to these make the sum of the contrasts' variances least."""
    squares = np.zeros(pairs)
    for influence in influences:
        squares[influence.rows] += influence.sizes**2
    return np.sqrt(squares)


def share_out(
    influences: Sequence[Influence], count: int, known: Booleans, covered: Booleans
) -> Floats:
    """Each pair's chance. If `count` allows it, no contrast gets too few for a check.

    Earlier samples already speak for the pairs that they `covered`, so new pairs get more.
    """
    need = ~known * np.where(covered, count / (count + (known & covered).sum()), 1)
    wanted = np.array(
        [min(SAFE_DECISIONS, len(it.rows)) - known[it.rows].sum() for it in influences]
    )
    best = chances = chances_in_proportion(need * combined_sizes(influences, len(known)), count)
    for _ in range(ROUNDS):
        expected = np.array([chances[it.rows].sum() for it in influences])
        if (expected > wanted - 0.5).all():
            return chances
        raised = np.maximum(1, wanted / np.maximum(expected, 1e-9))
        influences = [
            replace(it, sizes=it.sizes * by) for it, by in zip(influences, raised, strict=True)
        ]
        chances = chances_in_proportion(need * combined_sizes(influences, len(known)), count)
    return best


def too_thin(
    influences: Sequence[Influence], coded: Booleans, chances: Floats, drawn: Integers
) -> list[str]:
    """A warning, if any contrast would get too few decisions."""
    asked = coded.copy()
    asked[drawn] = True
    thin = [it for it in influences if asked[it.rows].sum() < min(FEWEST_DECISIONS, len(it.rows))]
    if not thin:
        return []
    lacking = sum(max(0, SAFE_DECISIONS + 2 - int(coded[it.rows].sum())) for it in influences)
    needed = min(10 * ceil(max(lacking, len(drawn) + 1) / 10), np.count_nonzero(chances))
    names = "; ".join(it.name for it in thin[:3]) + f"; and {len(thin) - 3} more" * (len(thin) > 3)
    return [
        f"warning: A check takes {FEWEST_DECISIONS} decisions for each contrast, model and "
        f"condition. These get fewer: {names}. Export again with --decisions {needed}."
    ]
