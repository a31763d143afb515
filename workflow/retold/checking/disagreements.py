"""The cells on which people disagree, as a list and as a sheet to decide them in."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd
from msgspec.structs import replace

from retold.checking.agreement import coded_twice, consensus
from retold.checking.blinding import make_key
from retold.checking.current import codable_outputs, current_marks
from retold.checking.export import hand_out, latest_codebook
from retold.checking.folder import next_number, open_folder
from retold.checking.layout import lay_out
from retold.checking.records import ADJUDICATED, Cell, Mark
from retold.checking.writing import render
from retold.errors import Problem, RetoldError
from retold.study.records import AMBIGUOUS, Study


class Disagreement(NamedTuple):
    cell: Cell
    marks: dict[str, Mark]
    decided: bool

    @property
    def described(self) -> list[str]:
        return [f"{coder}: {_in_words(mark)}" for coder, mark in self.marks.items()]

    def __str__(self) -> str:
        output = self.cell.output
        place = f"{', '.join(output.stratum)}, chain {output.chain}, step {output.step}"
        marks = "; ".join(self.described) + (" (decided)" if self.decided else "")
        return f"{place}, proposition {self.cell.proposition}: {marks}"


def find_disagreements(
    study: Study, responses: pd.DataFrame, directory: Path, blind: bool = False
) -> list[Disagreement]:
    """Only an ambiguous detail's resolution counts. With `blind` all do, to hide which they are."""
    tags = {
        (name, each.id, each.text): (AMBIGUOUS,) if blind else each.tags
        for name, story in study.stories.items()
        for each in story.propositions
    }
    coders = current_marks(open_folder(directory).marks(), set(codable_outputs(responses)), tags)
    if not (cells := coded_twice(coders)):
        cause = "No row has been coded by two people."
        raise RetoldError(Problem(cause, "Import both of their sheets: `retold sheets import`."))
    return [
        Disagreement(cell, cells[cell], cell in coders.get(ADJUDICATED, {}))
        for cell in sorted(cells)
        if consensus(cells[cell]) is None
    ]


def export_disagreements(study: Study, responses: pd.DataFrame, directory: Path, out: Path) -> int:
    """Writes the undecided ones, if there are any, as a blind sheet. Returns its rows' number."""
    if all(each.decided for each in find_disagreements(study, responses, directory)):
        return 0
    rows = {
        each.cell: {"marks": "\n".join(each.described)}
        for each in find_disagreements(study, responses, directory, blind=True)
        if not each.decided
    }
    outputs = sorted({cell.output for cell in rows})
    key = make_key(study, next_number(directory, "key"), "adjudication", outputs)
    key = replace(key, codebook=latest_codebook(open_folder(directory)))
    hand_out(directory, key, render(lay_out(study, key, ADJUDICATED, rows.get), out))
    return len(rows)


def _in_words(mark: Mark) -> str:
    resolution = "neither" if mark.resolution == "ambiguous" else mark.resolution
    code = ("present" if mark.present else "absent") + (f", {resolution}" if resolution else "")
    return f"{code} (“{mark.note}”)" if mark.note else code
