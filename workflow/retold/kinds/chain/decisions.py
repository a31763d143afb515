"""Which pairs of an output and a proposition matter most to a chain experiment's contrasts."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from retold.checking.allocation import Stake
from retold.kinds.chain.analysis.grids import positions
from retold.kinds.chain.analysis.sides import PRESENT, Members, members_of
from retold.kinds.chain.analysis.states import expected_outcomes, member_weights
from retold.kinds.chain.design import ChainExperiment
from retold.statistics.estimate import Floats, Integers
from retold.statistics.frames import Cell, split
from retold.study.records import RESOLUTION_TAGS

# The share of the sample that ignores the coder's confidence, which may be misplaced.
DISTRUST = 0.2


def stakes(
    designs: Mapping[str, ChainExperiment], pairs: pd.DataFrame, propositions: pd.DataFrame
) -> Iterator[Stake]:
    for place, own in split(pairs[pairs["experiment"].isin(designs)], *Cell._fields):
        cell = Cell(*place)
        listed = propositions[propositions["experiment"] == cell.experiment]
        rows, expected = positions(own, listed), expected_outcomes(own)
        for name, contrast in designs[cell.experiment].contrasts.items():
            sizes = pair_sizes(members_of(listed, contrast), rows, expected)
            if (used := sizes > 0).any():
                label = f"{name} ({cell.experiment}, {cell.label})"
                yield Stake(label, own.index.to_numpy()[used], sizes[used])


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
    sizes: Floats = reach[rows] * ((1 - DISTRUST) * doubt + DISTRUST * doubt[used].mean())
    return sizes
