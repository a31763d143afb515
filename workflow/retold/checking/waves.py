"""What came back of each sample of pairs. A sample of which nothing came back does not count."""

from collections import defaultdict
from dataclasses import dataclass

from msgspec.structs import replace

from retold.checking.blinding import pairs_for
from retold.checking.folder import Folder
from retold.checking.pair_sampling import importance
from retold.checking.records import ADJUDICATED, CONVEYED, Cell, Key, Output, Pair, Returned


@dataclass(frozen=True)
class ReturnedWave:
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
        return len(self.answered) / len(self.key.pairs)

    @property
    def importance(self) -> float:
        frame = self.key.frame.values()
        population = sum(len(it.probabilities) - it.probabilities.count(None) for it in frame)
        return importance(population, sum(len(it.known) for it in frame), len(self.answered))

    def drawn(self) -> list[tuple[Cell, Pair]]:
        return [
            (Cell(self.key.outputs[pair.output], pair.statement.id, pair.statement.text), pair)
            for pair in self.key.pairs.values()
        ]


def returned_waves(folder: Folder, question: str = CONVEYED) -> list[ReturnedWave]:
    """In the order of their export. Exports that hold the same sample are one wave."""
    answers: dict[int, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for sheet in folder.sheets(question):
        for row_id, mark in sheet.marks.items() if folder.keys[sheet.export].pairs else ():
            if mark.present is not None:
                answers[sheet.export][sheet.coder].add(row_id)
    waves: dict[str, ReturnedWave] = {}
    for number, coders in sorted(answers.items()):
        key = folder.keys[number]
        wave = waves.setdefault(key.order, ReturnedWave(key, {}, set()))
        for coder, rows in coders.items():
            wave.by_coder.setdefault(coder, set()).update(key.pairs[it].position for it in rows)
        done = set().union(*(rows for name, rows in coders.items() if name not in key.coders[1:]))
        order = pairs_for(key, key.coders[0])
        reached = max((place for place, name in enumerate(order) if name in done), default=0)
        wave.skipped.update(
            key.pairs[name].position for name in order[:reached] if name not in done
        )
    return list(waves.values())


def before_each_top_up(folder: Folder) -> list[Folder]:
    """People's codes of their first sample, then of the first two, and so on, short of all.

    Samples count in the order of their export. A further coder of the same one adds no sample.
    """
    sheets = [it for it in folder.sheets() if it.coder != ADJUDICATED]
    decided = [it for it in folder.sheets() if it.coder == ADJUDICATED]
    asked: dict[int, set[str | Output]] = {
        key.number: {key.order} if key.pairs else set(key.outputs.values())
        for key in map(folder.key, sorted({it.export for it in sheets}))
    }
    stages: list[Folder] = []
    so_far: set[str | Output] = set()
    for sample in asked.values():
        if so_far and not sample <= so_far:
            kept = [it for it in sheets if asked[it.export] <= so_far]
            stages.append(Folder(folder.keys, kept + _of_same_cells(folder, decided, kept)))
        so_far |= sample
    return stages


def _of_same_cells(folder: Folder, sheets: list[Returned], like: list[Returned]) -> list[Returned]:
    cells = {folder.cell(it.export, row) for it in like for row in it.marks}
    return [
        replace(it, marks={k: v for k, v in it.marks.items() if folder.cell(it.export, k) in cells})
        for it in sheets
    ]
