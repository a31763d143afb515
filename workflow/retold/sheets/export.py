"""Writes blind sheets for people to code."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Literal

import pandas as pd

from retold.errors import Problem, RetoldError
from retold.files import write_atomically
from retold.reading.problems import noting, raise_any
from retold.sheets.blinding import check_coder_name, make_key
from retold.sheets.folder import next_number, open_folder, store
from retold.sheets.layout import asks_resolution, lay_out
from retold.sheets.records import Cell, Key, Mark, Marks
from retold.sheets.sampling import draw_sample
from retold.sheets.stored import codable_outputs
from retold.sheets.writing import render
from retold.study.records import Study

DEFAULT_CODER = "person"


def export_sheets(
    study: Study,
    responses: pd.DataFrame,
    directory: Path,
    coders: Sequence[str],
    sample: int | float | None,
    file_format: Literal["xlsx", "csv"],
    out: Path,
) -> list[Path]:
    """A sheet for each coder, of the same outputs, less the rows that they have coded before."""
    coders = list(coders) or [DEFAULT_CODER]
    problems: list[Problem] = []
    for place, coder in enumerate(coders):
        with noting(problems):
            check_coder_name(coder, [*study.recorded_coders, *coders[:place]])
    outputs = [output for output in codable_outputs(responses) if output.story in study.stories]
    if not outputs:
        cause = "There is no valid retelling to code."
        problems.append(Problem(cause, "Run a chain experiment first, with `retold run tables`."))
    raise_any(problems)
    chosen, draws = draw_sample(outputs, sample, study.seed)
    key = make_key(study, next_number(directory, "key"), "coding", chosen, draws)
    coded, resolving = open_folder(directory).marks(), asks_resolution(study, key)
    paths: list[Path] = []
    files: dict[Path, bytes] = {}
    for coder in coders:
        sheet = lay_out(study, key, coder, partial(_if_uncoded, coded.get(coder, {}), resolving))
        if sheet.rows:
            paths.append(out / f"sheet-{key.number}-{coder}.{file_format}")
            files |= render(sheet, paths[-1])
    if not paths:
        cause = f"Every row of this sample is coded already by {' and '.join(coders)}."
        raise RetoldError(Problem(cause, "Ask for a larger sample, or name another coder."))
    hand_out(directory, key, files)
    return paths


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


def _if_uncoded(marks: Marks, resolving: bool, cell: Cell) -> dict[str, str] | None:
    mark = marks.get(cell, Mark())
    unresolved = resolving and mark.present and mark.resolution is None
    return {} if mark.present is None or unresolved else None
