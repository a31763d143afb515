"""A contrast as numbers for each question, with what its invalid verdicts leave open."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from retold.statistics.estimate import Booleans, Floats, Integers, ratio
from retold.statistics.t_tests import Scale


@dataclass(frozen=True)
class QuestionValues:
    """A question is a few comparisons, each between verdicts that differ in one thing only.

    Every array has a row for each question. A sum is divided by the most comparisons that a
    question can have, so that with no verdict missing it is that question's mean.
    """

    # Sums over the comparisons whose verdicts are all valid, and the share that they are.
    focal: Floats
    reference: Floats
    share: Floats
    # Sums over all that were asked, with every invalid verdict set against the effect, or for it.
    least: Floats
    most: Floats
    asked: Floats
    # Each column has mean zero if verdicts are lost at random.
    leanings: Floats
    scale: Scale

    @property
    def total(self) -> Floats:
        return self.focal - self.reference

    @property
    def incomplete(self) -> Booleans:
        return self.share < self.asked

    @property
    def known(self) -> Floats:
        """Each question's value, or NaN if one of its verdicts is invalid."""
        return np.where(self.incomplete, np.nan, ratio(self.total, self.share))

    def among(self, chosen: Booleans | Integers) -> Self:
        return replace(self, **{name: it[chosen] for name, it in self._arrays().items()})

    def joined(self, others: Sequence[Self]) -> Self:
        parts = [it._arrays() for it in (self, *others)]
        stacked: dict[str, Any] = {n: np.concatenate([it[n] for it in parts]) for n in parts[0]}
        return replace(self, **stacked)

    def _arrays(self) -> dict[str, Any]:
        return {it.name: getattr(self, it.name) for it in fields(self) if it.name != "scale"}


def compared(
    sides: tuple[Floats, Floats],
    asked: Booleans,
    bounds: tuple[Floats, Floats],
    limits: tuple[float, float],
    leanings: Sequence[Floats] = (),
) -> QuestionValues:
    """`sides`, `asked` and `bounds` are questions by comparisons, or broadcast to that."""
    valid = asked & ~np.isnan(sides[0] - sides[1])

    def summed(values: Floats | float, where: Booleans) -> Floats:
        return np.asarray(np.where(where, values, 0).sum(axis=1) / max(1, asked.shape[1]))

    return QuestionValues(
        *(summed(sides[0], valid), summed(sides[1], valid), summed(1, valid)),
        *(summed(bounds[0], asked), summed(bounds[1], asked), summed(1, asked)),
        np.nan_to_num(np.column_stack(leanings)) if leanings else np.zeros((len(asked), 0)),
        # A verdict that changes sides moves one comparison by at least a half.
        Scale(*limits, step=0.5 / max(1, asked.shape[1])),
    )


def mean_of(values: Floats, axis: int | tuple[int, ...]) -> Floats:
    """Over the values that are known; NaN if none is."""
    return ratio(np.nansum(values, axis), (~np.isnan(values)).sum(axis))


def flat(values: Any) -> Any:
    """A row for each question."""
    return values.reshape(len(values), int(np.prod(values.shape[1:])))


def filled(values: Floats, fill: float) -> Floats:
    return np.nan_to_num(values, nan=fill)


def text(column: pd.Series) -> pd.Series:
    return column.astype("string").fillna("")
