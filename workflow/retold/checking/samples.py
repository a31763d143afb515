"""What came back of each sample of items. A sample of which nothing came back does not count."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from retold.checking.blinding import items_for
from retold.checking.folder import Folder
from retold.checking.records import ADJUDICATED, Cell, Item, Key, Mark, Marks


@dataclass(frozen=True)
class ReturnedSample:
    key: Key
    # The positions that each coder has answered.
    by_coder: dict[str, set[int]]
    # Left blank by the first coder, who answered later ones.
    skipped: set[int]

    @property
    def answered(self) -> set[int]:
        return set().union(*self.by_coder.values())

    @property
    def share(self) -> float:
        """Sheets are shuffled, so the part that is done is a random sample of the whole."""
        return len(self.answered) / len(self.key.items)

    def drawn(self) -> list[tuple[Cell, Item]]:
        return [
            (Cell(self.key.outputs[item.output], item.statement.id, item.statement.text), item)
            for item in self.key.items.values()
        ]


class Decision(NamedTuple):
    cell: Cell
    coder: str
    mark: Mark
    # The chance of being drawn and answered.
    inclusion_probability: float


def returned_samples(folder: Folder, question: str) -> list[ReturnedSample]:
    """In the order of their export. Exports that hold the same items are one sample."""
    answers: dict[int, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for sheet in folder.sheets(question):
        key = folder.keys[sheet.export]
        for row_id, mark in sheet.marks.items() if key.items and key.purpose == "coding" else ():
            if mark.present is not None:
                answers[sheet.export][sheet.coder].add(row_id)
    samples: dict[str, ReturnedSample] = {}
    for number, coders in sorted(answers.items()):
        key = folder.keys[number]
        sample = samples.setdefault(key.order, ReturnedSample(key, {}, set()))
        for coder, rows in coders.items():
            sample.by_coder.setdefault(coder, set()).update(key.items[it].position for it in rows)
        done = set().union(*(rows for name, rows in coders.items() if name not in key.coders[1:]))
        order = items_for(key, key.coders[0])
        reached = max((place for place, name in enumerate(order) if name in done), default=0)
        sample.skipped.update(
            key.items[name].position for name in order[:reached] if name not in done
        )
    return list(samples.values())


def decisions_on(folder: Folder, question: str) -> Iterator[Decision]:
    """Each coder's latest mark on each item, once for each sample in which they answered it."""
    marks = folder.marks(question)
    for sample in returned_samples(folder, question):
        for coder, answered in sample.by_coder.items():
            for cell, item in sample.drawn():
                if item.position in answered:
                    chance = item.inclusion_probability * len(answered) / len(sample.key.items)
                    yield Decision(cell, coder, marks[coder][cell], chance)


def standing_marks(
    folder: Folder, question: str, coders: Mapping[str, Marks]
) -> dict[Cell, tuple[str, Mark]]:
    """Whose mark counts: the adjudicator's, else the first to come in; a second coder's last."""
    sheets = sorted(
        folder.sheets(question),
        key=lambda it: (it.coder != ADJUDICATED, it.coder in folder.keys[it.export].coders[1:]),
    )
    standing: dict[Cell, tuple[str, Mark]] = {}
    for sheet in sheets:
        for row_id in sheet.marks:
            mark = coders[sheet.coder].get(cell := folder.cell(sheet.export, row_id))
            if mark and mark.present is not None:
                standing.setdefault(cell, (sheet.coder, mark))
    return standing
