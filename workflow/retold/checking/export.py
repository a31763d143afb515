"""Writes blind sheets for people to code."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import pandas as pd
from msgspec.structs import replace

from retold.checking.blinding import check_coder_name, make_key
from retold.checking.current import codable_outputs
from retold.checking.folder import Folder, next_number, open_folder, store
from retold.checking.layout import CodingSheet, asks_resolution, lay_out
from retold.checking.records import CONVEYED, Cell, Key, Mark, Marks, Output
from retold.checking.sampling import FEWEST_OUTPUTS, draw_sample, enough_outputs
from retold.checking.writing import render
from retold.core.files import write_atomically
from retold.errors import Problem, RetoldError
from retold.reading.problems import noting, raise_any
from retold.reading.text import read_document
from retold.study.records import Study

DEFAULT_CODER = "person"
MAX_CODEBOOK_CHARACTERS = 100_000
UNPLANNED = (
    "Where the earlier sample was enough for a check, its result stands and the new one is "
    "exploratory, unless `analysis.decisions` planned for more."
)
FileFormat = Literal["xlsx", "csv", "html"]


@dataclass(frozen=True)
class Handout:
    """Who gets the sheets, and in what form."""

    coders: Sequence[str]
    file_format: FileFormat
    out: Path
    codebook: Path | None = None


@dataclass(frozen=True)
class Exported:
    """Prints as the message for the user."""

    # How many decisions each file asks for.
    decisions: dict[Path, int]
    remarks: tuple[str, ...] = ()

    def __str__(self) -> str:
        files = [
            f"Wrote {path}: {count:,} decision{'s' * (count != 1)}."
            for path, count in self.decisions.items()
        ]
        return "\n".join([*files, *self.remarks])


def export_sheets(
    study: Study,
    responses: pd.DataFrame,
    directory: Path,
    sample: int | float | None,
    handout: Handout,
) -> Exported:
    """A sheet for each coder, of the same outputs, less the rows that they have coded before."""
    outputs = outputs_to_code(study, responses)
    chosen, draws = draw_sample(outputs, sample, study.seed)
    key = make_key(study, next_number(directory, "key"), "coding", chosen, draws)
    coded = open_folder(directory).marks()
    resolving = {name for name in key.statements if asks_resolution(study, name)}

    def sheet_for(key: Key, coder: str) -> CodingSheet:
        return lay_out(study, key, coder, partial(_if_uncoded, coded.get(coder, {}), resolving))

    written = write_sheets(study, directory, key, handout, sheet_for)
    earlier = {cell.output for marks in coded.values() for cell in marks}
    remarks = (UNPLANNED,) if earlier & {*outputs} and not earlier >= {*chosen} else ()
    if all(draw.size >= min(FEWEST_OUTPUTS, len(draw.population)) for draw in draws):
        return Exported(written, remarks)
    needed = enough_outputs(list(Counter(output.stratum for output in outputs).values()))
    warning = (
        f"warning: This sample is too small to check a result. That takes {FEWEST_OUTPUTS} outputs "
        f"of each story, model and condition: --sample {needed}. --decisions 150 is far less work."
    )
    return Exported(written, (*remarks, warning))


def outputs_to_code(study: Study, responses: pd.DataFrame) -> list[Output]:
    outputs = [
        output
        for output in codable_outputs(responses)
        if output.story in study.stories and study.stories[output.story].propositions
    ]
    if not outputs:
        cause = "There is no valid retelling to code."
        raise RetoldError(Problem(cause, "Run a chain experiment first, with `retold run tables`."))
    return outputs


def write_sheets(
    study: Study,
    directory: Path,
    key: Key,
    handout: Handout,
    sheet_for: Callable[[Key, str], CodingSheet],
) -> dict[Path, int]:
    """Stores the key with its coders and codebook, and gives each file's number of decisions."""
    folder = open_folder(directory)
    coders = tuple(map(folder.spelling_of, handout.coders or [DEFAULT_CODER]))
    problems: list[Problem] = []
    for place, coder in enumerate(coders):
        with noting(problems):
            check_coder_name(coder, [*study.recorded_coders, *coders[:place]])
    raise_any(problems)
    if handout.codebook:
        codebook = _read_codebook(handout.codebook)
    else:
        codebook = latest_codebook(folder, key.question)
    key = replace(key, coders=coders, codebook=codebook)
    written: dict[Path, int] = {}
    files: dict[Path, bytes] = {}
    for coder in coders:
        if (sheet := sheet_for(key, coder)).rows:
            path = handout.out / f"sheet-{key.number}-{coder}.{handout.file_format}"
            written[path] = len(sheet.rows)
            files |= render(sheet, path)
    if not written:
        cause = f"Every row of this sample is coded already by {' and '.join(coders)}."
        raise RetoldError(Problem(cause, "Ask for a larger sample, or name another coder."))
    hand_out(directory, key, files)
    return written


def latest_codebook(folder: Folder, question: str = CONVEYED) -> str:
    """Later sheets are coded by the same rules, unless new ones are given."""
    keys = reversed(folder.keys.values())
    return next((key.codebook for key in keys if key.question == question), "")


def hand_out(directory: Path, key: Key, files: Mapping[Path, bytes]) -> None:
    """Stores the key first, since a sheet without one could never be taken back."""
    fix = "It may hold someone's codes. Move it, or choose another place with --out."
    raise_any([Problem("The file exists.", fix, path) for path in files if path.exists()])
    store(directory, key)
    for path, content in files.items():
        try:
            write_atomically(path, content)
        except OSError as error:
            cause = f"The sheet cannot be written: {error.strerror}."
            raise RetoldError(Problem(cause, "Choose another place with --out.", path)) from None


def _read_codebook(path: Path) -> str:
    if len(text := read_document(path)) > MAX_CODEBOOK_CHARACTERS:
        cause = f"The codebook is longer than {MAX_CODEBOOK_CHARACTERS:,} characters."
        raise RetoldError(Problem(cause, "Shorten it.", path))
    return text


def _if_uncoded(marks: Marks, resolving: set[str], cell: Cell) -> dict[str, str] | None:
    mark = marks.get(cell, Mark())
    unresolved = cell.output.story in resolving and mark.present and mark.resolution is None
    return {} if mark.present is None or unresolved else None
