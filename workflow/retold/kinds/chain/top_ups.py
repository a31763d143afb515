"""People's codes as they stood before each further sample, to hold a result to the plan."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd
from msgspec.structs import replace

from retold.checking.folder import Folder, open_folder
from retold.checking.records import ADJUDICATED, Output, Returned
from retold.kinds.chain.sheets.codes import codes_table
from retold.kinds.chain.sheets.decisions import decisions_table
from retold.kinds.chain.sheets.questions import CONVEYS
from retold.paths import TABLES
from retold.tables.catalogue import OBSERVED
from retold.tables.files import joined, read_tables, typed


def earlier_tables(
    observed: Mapping[str, pd.DataFrame], directory: Path, primary_coder: str | None
) -> Iterator[dict[str, pd.DataFrame]]:
    """The observed tables with the first sample alone, then with the first two, and so on."""
    folder = open_folder(directory)
    if not (stages := before_each_top_up(folder)):
        return
    texts = read_tables(directory / TABLES, ["responses"])["responses"], observed["propositions"]
    people = set(folder.marks(CONVEYS.name))
    others = observed["codes"][~observed["codes"]["coder"].isin(people)]
    for stage in stages:
        # Nobody can stand in for a primary coder whose sheet is still to come.
        if primary_coder not in people - set(stage.marks(CONVEYS.name)):
            codes = joined([others, typed(codes_table(stage, *texts), OBSERVED["codes"])])
            yield {**observed, "codes": codes, "decisions": decisions_table(stage, *texts)}


def decisions_made(observed: Mapping[str, pd.DataFrame]) -> int:
    return int(observed["decisions"]["present"].count()) if "decisions" in observed else 0


def before_each_top_up(folder: Folder) -> list[Folder]:
    """People's codes of their first sample, then of the first two, and so on, short of all.

    Samples count in the order of their export. A further coder of the same one adds no sample.
    """
    sheets = [it for it in folder.sheets(CONVEYS.name) if it.coder != ADJUDICATED]
    decided = [it for it in folder.sheets(CONVEYS.name) if it.coder == ADJUDICATED]
    asked: dict[int, set[str | Output]] = {
        key.number: {key.order} if key.items else set(key.outputs.values())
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
