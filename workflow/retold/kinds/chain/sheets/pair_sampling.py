"""Sampling single decisions with known, unequal chances, and what each then stands for.

This is confidence-driven inference (Gligorić et al.). A pair's corrected code is
q + weight × (person − q), where q is the automatic coder's probability. It is unbiased whatever
q is, and the better q is, the less it varies.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Booleans = NDArray[np.bool_]

# With fewer decisions on a contrast, in one cell, the coder's errors too often go unseen.
FEWEST_DECISIONS = 20


def chances_in_proportion(sizes: Floats, count: int) -> Floats:
    """Chances in proportion to the sizes, capped at 1, that add up to `count`."""
    possible = sizes > 0
    if count >= possible.sum():
        return possible.astype(float)
    largest = np.sort(sizes)[::-1]
    # The scale if the first 0, 1, 2... of the largest are certain.
    scales = (count - np.arange(count)) / np.cumsum(largest[::-1])[::-1][:count]
    scale = scales[np.argmax(scales * largest[:count] <= 1)]
    capped: Floats = np.minimum(1.0, sizes * scale)
    return capped


def draw_along(
    chances: Floats, groups: Integers, rng: np.random.Generator, guesses: Floats | None = None
) -> Integers:
    """A systematic sample, in list order. The list is sorted by group, and within it by `guesses`.

    So each proposition's few decisions are spread from its least likely output to its likeliest.
    Each group starts at a random place and goes round, and ties are shuffled: a fixed order would
    be periodic, and the sample erratic.
    """
    shuffled = rng.random(len(chances))
    listed = np.lexsort((shuffled, np.zeros(len(chances)) if guesses is None else guesses, groups))
    _, starts, sizes = np.unique(groups[listed], return_index=True, return_counts=True)
    first, size, turn = (np.repeat(it, sizes) for it in (starts, sizes, rng.integers(sizes)))
    listed = listed[first + (np.arange(len(listed)) - first + turn) % size]
    certain = chances[listed] >= 1
    reach = np.floor(np.cumsum(np.where(certain, 0, chances[listed])) + rng.random())
    drawn: Integers = listed[certain | (np.diff(reach, prepend=0) > 0)]
    return drawn


@dataclass(frozen=True)
class PairDraw:
    """One draw, over all the pairs that there are now."""

    # Its share in the result, before that is scaled to add up to 1 over the samples.
    importance: float
    covered: Booleans
    # Covered, but left out of the draw as already coded.
    known: Booleans
    # For the pairs that were drawn and answered, the chance of both; NaN for the rest.
    chances: Floats


def importance(population: int, known: int, answered: int) -> float:
    """It depends on the sizes alone, never on the codes. A sample of all the rest gets all."""
    left = population - known
    return answered / (left * max(left - answered, 1e-12))


def combine(samples: Sequence[PairDraw]) -> tuple[Floats, Floats]:
    """Each pair's weight, and the part of it that is owed to the luck of a draw.

    Each sample corrects the pairs that it covers without bias, and so does their weighted mean.
    """
    total = np.sum([sample.importance * sample.covered for sample in samples], axis=0)
    total = np.where(total > 0, total, np.nan)
    by_luck = np.sum(
        [sample.importance * np.nan_to_num(1 / sample.chances) for sample in samples], axis=0
    )
    for_certain = np.sum([sample.importance * sample.known for sample in samples], axis=0)
    return (by_luck + for_certain) / total, by_luck / total


def sampling_variance(terms: Floats, chances: Floats) -> float:
    """The variance of a sum of weighted errors from one sample, given in list order.

    Neighbours in the list stand in for repeated draws (the successive-difference estimator).
    """
    scaled = (np.sqrt(1 - np.minimum(chances, 1)) * terms)[chances < 1]
    if (draws := len(scaled)) < 2:
        return float((scaled**2).sum())
    return draws / (2 * (draws - 1)) * float((np.diff(scaled) ** 2).sum())
