"""One test for cells that differ only in their wording or their persona."""

from collections.abc import Sequence
from dataclasses import dataclass

from retold.statistics.estimate import Floats
from retold.statistics.units import UNBOUNDED, Scale


@dataclass(frozen=True)
class UnitValues:
    """What a kind puts under the key `by_unit` of a primary row, so that it can be pooled."""

    # A unit that several cells share has the same name in each.
    names: Sequence[str]
    # Their mean is the row's estimate, and their spread gives its error.
    values: Floats
    scale: Scale = UNBOUNDED
    # If anything is missing: the values with all of it against the effect, and with all for it.
    extremes: tuple[Floats, Floats] | None = None
