"""The imported sheets as rows of the `codes` table."""

from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

import msgspec
import pandas as pd

from retold.checking.disagreements import adjudicated, coded_twice
from retold.checking.folder import Folder, open_folder
from retold.checking.records import ADJUDICATED, Cell, Marks, Output
from retold.kinds.chain.sheets.decisions import Chance, pair_chances
from retold.kinds.chain.sheets.output_sampling import Draw, inclusion_probabilities
from retold.kinds.chain.sheets.outputs import (
    codable_outputs,
    current_marks,
    fingerprint,
    listed_tags,
    place_of,
    resolution_of,
)
from retold.kinds.chain.sheets.questions import CONVEYS
from retold.tables.catalogue import OBSERVED
from retold.tables.columns import AGENT_OUTPUT

COLUMNS = (*AGENT_OUTPUT, "proposition", "coder", "present", "resolution", "note")
SAMPLING = ("inclusion_probability", "weight")


def read_sheet_codes(
    directory: Path, responses: pd.DataFrame, propositions: pd.DataFrame
) -> pd.DataFrame:
    return codes_table(open_folder(directory), responses, propositions)


def codes_table(
    folder: Folder, responses: pd.DataFrame, propositions: pd.DataFrame
) -> pd.DataFrame:
    """Each person's latest codes and notes."""
    rows = list(_rows(folder, responses, propositions)) if folder.sheets(CONVEYS.name) else []
    types = {name: OBSERVED["codes"][name].dtype for name in (*COLUMNS, *SAMPLING)}
    return pd.DataFrame(rows, columns=list(types)).astype(types)


def _rows(
    folder: Folder, responses: pd.DataFrame, propositions: pd.DataFrame
) -> Iterator[tuple[object, ...]]:
    outputs, tags = set(codable_outputs(responses)), listed_tags(propositions)
    coders = current_marks(folder.marks(CONVEYS.name), outputs, tags)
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
            mark, place = marks[cell], place_of(cell.output)
            code = cell.statement_id, coder, mark.present, resolution_of(cell, mark, tags)
            yield *place, *code, mark.note or None, *chances[coder].get(cell, (None, None))


def _output_chances(
    folder: Folder, coder: str, marks: Marks, outputs: Collection[Output]
) -> dict[Cell, Chance]:
    """The chance of being sampled, times the share of their outputs that the coder got to.

    A sheet is shuffled, so the part of it that is done is a random sample of the whole.
    """
    numbers = sorted({it.export for it in folder.sheets(CONVEYS.name) if it.coder == coder})
    keys = {key.number: key for key in map(folder.key, numbers) if not key.items}
    draws = [draw for key in keys.values() for draw in key.sampling.get("draws", ())]
    sampled = inclusion_probabilities(msgspec.convert(draws, list[Draw]))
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
        if counts[output] >= len(key.statements[output.source]) > 0
    }
    chances = {it: Chance(sampled[fingerprint(it)] * len(reached) / len(given)) for it in reached}
    return {cell: chances[cell.output] for cell in marks if cell.output in reached}
