"""Any other yes-or-no question about outputs, put through the same sheets and the same import."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd
from msgspec.structs import astuple, replace

from retold.checking.blinding import make_key, with_pairs
from retold.checking.export import Exported, Handout, write_sheets
from retold.checking.folder import next_number, open_folder
from retold.checking.layout import lay_out
from retold.checking.questions import CodingQuestion
from retold.checking.records import Output, Statement
from retold.checking.waves import returned_waves
from retold.core.files import digest
from retold.study.records import Study
from retold.tables.columns import OUTPUT


def export_question(
    study: Study,
    directory: Path,
    question: CodingQuestion,
    drawn: Sequence[tuple[Output, Statement, float]],
    handout: Handout,
) -> Exported:
    """`drawn` is a sample, with the chance that each item had. Further coders get a fifth."""
    outputs = [output for output, _, _ in drawn]
    key = with_pairs(make_key(study, next_number(directory, "key"), "coding", outputs), drawn)
    key = replace(key, question=question.name, order=digest([question.name, drawn])[:16])
    sheet_for = partial(lay_out, study, question=question)
    return Exported(write_sheets(study, directory, key, handout, sheet_for))


def read_answers(directory: Path, question: CodingQuestion) -> pd.DataFrame:
    """A row for each answer in each sample. `text` is the output's when it was drawn."""
    folder = open_folder(directory)
    marks = folder.marks(question=question.name)
    rows = [
        (
            *astuple(cell.output),
            *(cell.proposition, cell.proposition_text, coder, marks[coder][cell].present),
            marks[coder][cell].note or None,
            *(number, pair.inclusion_probability * len(answered) / len(wave.key.pairs)),
        )
        for number, wave in enumerate(returned_waves(folder, question.name), start=1)
        for coder, answered in wave.by_coder.items()
        for cell, pair in wave.drawn()
        if pair.position in answered
    ]
    columns = ["text", "statement_id", "statement", "coder", "answer", "note", "wave"]
    return pd.DataFrame(rows, columns=[*OUTPUT, *columns, "inclusion_probability"])
