"""Where two people agree, where they do not, and a sheet in which a third decides."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from retold.checking.export import hand_out, latest_codebook
from retold.checking.folder import open_folder
from retold.checking.layout import Sources, lay_out
from retold.checking.questions import Question
from retold.checking.records import ADJUDICATED, Cell, Key, Mark, Marks
from retold.checking.writing import render


class Disagreement(NamedTuple):
    cell: Cell
    # Each person's name, code and note, in words.
    marks: list[str]
    decided: bool


def coded_twice(coders: Mapping[str, Marks]) -> dict[Cell, dict[str, Mark]]:
    """The cells that two or more people coded, with each one's mark."""
    cells: dict[Cell, dict[str, Mark]] = {}
    for coder, marks in sorted(coders.items()):
        for cell, mark in marks.items() if coder != ADJUDICATED else ():
            if mark.present is not None:
                cells.setdefault(cell, {})[coder] = mark
    return {cell: marks for cell, marks in cells.items() if len(marks) > 1}


def consensus(marks: Mapping[str, Mark]) -> Mark | None:
    """The mark that all share. A follow-up that someone left blank contradicts nobody."""
    present = {mark.present for mark in marks.values()}
    choices = {mark.choice for mark in marks.values() if mark.choice}
    if len(present) > 1 or len(choices) > 1:
        return None
    return Mark(present.pop(), choices.pop() if choices else None)


def adjudicated(coders: Mapping[str, Marks]) -> Marks:
    """The agreed cells and the decided ones. An undecided cell stays uncoded."""
    agreed = {cell: consensus(marks) for cell, marks in coded_twice(coders).items()}
    return {cell: mark for cell, mark in agreed.items() if mark} | coders.get(ADJUDICATED, {})


def disagreements_among(
    coders: Mapping[str, Marks], in_words: Callable[[Cell, Mark], str]
) -> list[Disagreement]:
    def described(cell: Cell, coder: str, mark: Mark) -> str:
        return f"{coder}: {in_words(cell, mark)}" + (f" (“{mark.note}”)" if mark.note else "")

    decided = {cell for cell, it in coders.get(ADJUDICATED, {}).items() if it.present is not None}
    return [
        Disagreement(cell, [described(cell, *it) for it in marks.items()], cell in decided)
        for cell, marks in sorted(coded_twice(coders).items())
        if consensus(marks) is None
    ]


def write_for_adjudicator(
    directory: Path,
    question: Question,
    sources: Sources,
    key: Key,
    undecided: Sequence[Disagreement],
    out: Path,
) -> None:
    codebook = latest_codebook(open_folder(directory), question.name)
    key = replace(key, purpose="adjudication", codebook=codebook)
    marks = {each.cell: "\n".join(each.marks) for each in undecided}
    hand_out(directory, key, render(lay_out(question, sources, key, ADJUDICATED, marks.get), out))
