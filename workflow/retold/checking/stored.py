"""The imported sheets as rows of the codes table. Importing this module loads no pandas."""

from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import astuple

from retold.checking.agreement import adjudicated, coded_twice
from retold.checking.current import codable_outputs, current_marks, listed_tags, resolution_of
from retold.checking.folder import Folder, numbered_files, open_folder
from retold.checking.records import ADJUDICATED, Cell, Chance, Marks, Output
from retold.checking.sampling import inclusion_probabilities
from retold.tables.catalogue import OBSERVED
from retold.tables.columns import OUTPUT

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = (*OUTPUT, "proposition", "coder", "present", "resolution", "note")
SAMPLING = ("inclusion_probability", "weight")


def sheet_files(directory: Path) -> list[Path]:
    """Every key and returned sheet."""
    kinds = ("key", "returned")
    return [path for kind in kinds for path in numbered_files(directory, kind).values()]


def read_sheet_codes(
    directory: Path, responses: "pd.DataFrame", propositions: "pd.DataFrame"
) -> "pd.DataFrame":
    return codes_table(open_folder(directory), responses, propositions)


def codes_table(
    folder: Folder, responses: "pd.DataFrame", propositions: "pd.DataFrame"
) -> "pd.DataFrame":
    """Each person's latest codes and notes."""
    import pandas as pd

    rows = list(_rows(folder, responses, propositions)) if folder.returned else []
    types = {name: OBSERVED["codes"][name].dtype for name in (*COLUMNS, *SAMPLING)}
    return pd.DataFrame(rows, columns=list(types)).astype(types)


def _rows(
    folder: Folder, responses: "pd.DataFrame", propositions: "pd.DataFrame"
) -> Iterator[tuple[object, ...]]:
    from retold.checking.decisions import pair_chances

    outputs, tags = set(codable_outputs(responses)), listed_tags(propositions)
    coders = current_marks(folder.marks(), outputs, tags)
    as_pairs = pair_chances(folder, outputs, tags)
    chances = {
        coder: as_pairs.get(coder, {}) | _output_chances(folder, coder, marks, outputs)
        for coder, marks in coders.items()
        if coder != ADJUDICATED
    }
    if ADJUDICATED in coders:
        coders[ADJUDICATED] = adjudicated(coders)
        # Samples are nested, so two people had a cell as often as the second most likely did.
        chances[ADJUDICATED] = {
            cell: sorted((chances[name][cell] for name in marks), key=lambda it: it.inclusion)[-2]
            for cell, marks in coded_twice(coders).items()
        }
    for coder, marks in sorted(coders.items()):
        for cell in sorted(marks):
            mark, place = marks[cell], astuple(cell.output)[: len(OUTPUT)]
            code = cell.proposition, coder, mark.present, resolution_of(cell, mark, tags)
            yield *place, *code, mark.note or None, *chances[coder].get(cell, (None, None))


def _output_chances(
    folder: Folder, coder: str, marks: Marks, outputs: Collection[Output]
) -> dict[Cell, Chance]:
    """The chance of being sampled, times the share of their outputs that the coder got to.

    A sheet is shuffled, so the part of it that is done is a random sample of the whole.
    """
    keys = {key.number: key for key in folder.keys_returned_by(coder) if not key.pairs}
    sampled = inclusion_probabilities(draw for key in keys.values() for draw in key.draws)
    given = {
        output for key in keys.values() for output in key.outputs.values() if output in outputs
    }
    coded = marks.keys() & {
        folder.cell(sheet.export, row_id)
        for sheet in folder.returned
        if sheet.coder == coder and sheet.export in keys
        for row_id in sheet.marks
    }
    # Whole sheets leave out the rows that the coder has decided as pairs, which may be all.
    counts = Counter(cell.output for cell in marks)
    reached = {cell.output for cell in coded} | {
        output
        for key in keys.values()
        for output in key.outputs.values()
        if counts[output] >= len(key.statements[output.story]) > 0
    }
    chances = {it: Chance(sampled[it.fingerprint] * len(reached) / len(given)) for it in reached}
    return {cell: chances[cell.output] for cell in marks if cell.output in reached}
