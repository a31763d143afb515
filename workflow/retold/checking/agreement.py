"""Where people agree, and the codes that stand once the rest is decided."""

from collections.abc import Mapping

from retold.checking.records import ADJUDICATED, Cell, Mark, Marks


def coded_twice(coders: Mapping[str, Marks]) -> dict[Cell, dict[str, Mark]]:
    """The cells that two or more people coded, with each one's mark."""
    cells: dict[Cell, dict[str, Mark]] = {}
    for coder, marks in sorted(coders.items()):
        for cell, mark in marks.items() if coder != ADJUDICATED else ():
            cells.setdefault(cell, {})[coder] = mark
    return {cell: marks for cell, marks in cells.items() if len(marks) > 1}


def consensus(marks: Mapping[str, Mark]) -> Mark | None:
    """The mark that all share. A resolution that someone left blank contradicts nobody."""
    present = {mark.present for mark in marks.values()}
    resolutions = {mark.resolution for mark in marks.values() if mark.resolution}
    if len(present) > 1 or len(resolutions) > 1:
        return None
    return Mark(present.pop(), resolutions.pop() if resolutions else None)


def adjudicated(coders: Mapping[str, Marks]) -> Marks:
    """The agreed cells and the decided ones. An undecided cell stays uncoded."""
    agreed = {cell: consensus(marks) for cell, marks in coded_twice(coders).items()}
    return {cell: mark for cell, mark in agreed.items() if mark} | coders.get(ADJUDICATED, {})
