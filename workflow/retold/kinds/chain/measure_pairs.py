"""Which cells a comparison sets against each other."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from retold.kinds.chain.design import ChainExperiment, MeasureTest
from retold.study.records import Condition

FACTORS = ("model", "prompt", "temperature", "persona", "network")


class Pair(NamedTuple):
    focal: Condition
    reference: Condition

    @property
    def home(self) -> Condition:
        """The cell whose row of `effects` it takes. One recorded cell can be in many pairs."""
        return self.reference if self.reference.prompt and not self.focal.prompt else self.focal


def level_of(cell: Condition, factor: str) -> str:
    level = getattr(cell, factor)
    return f"{level:g}" if isinstance(level, float | int) else level or ""


def pairs(design: ChainExperiment, test: MeasureTest) -> Iterator[Pair]:
    """Cells that differ in the test's factor alone. Recorded chains have no other factor."""
    focal, reference = (
        [cell for cell in design.conditions if level_of(cell, test.factor) == level]
        for level in (test.focal, test.reference)
    )
    others = [factor for factor in FACTORS if factor != test.factor]
    for one, other in product(focal, reference):
        recorded = not one.prompt or not other.prompt
        if recorded or all(level_of(one, it) == level_of(other, it) for it in others):
            yield Pair(one, other)
