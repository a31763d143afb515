"""One pen for each side of a contrast, throughout a study's figures."""

from collections.abc import Iterable
from itertools import count

from retold.kinds.chain.design import Contrast
from retold.report.figures.plots import MARKERS, Pen, pen

Side = frozenset[str]


def side_pens(contrasts: Iterable[Contrast]) -> dict[Side, Pen]:
    """By the side's tags. Sides that meet in a panel differ in shape, so grey tells them apart."""
    panels = [[*map(frozenset, it.sides.values())] for it in contrasts]
    pens: dict[Side, Pen] = {}
    for side in dict.fromkeys(side for panel in panels for side in panel):
        beside = [pens[it] for panel in panels if side in panel for it in panel if it in pens]
        nearest = list(dict.fromkeys(beside))[1 - len(MARKERS) :]
        pens[side] = next(
            new
            for new in map(pen, count(len(pens)))
            if all(new.colour != it.colour and new.marker != it.marker for it in nearest)
        )
    return pens
