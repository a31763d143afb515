"""Writes blind sheets for people to code."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from retold.checking.blinding import Drawn, check_coder_name, make_key
from retold.checking.folder import Folder, open_folder, store
from retold.checking.layout import CodingSheet, Sources, lay_out
from retold.checking.questions import Question
from retold.checking.records import Key
from retold.checking.writing import render
from retold.core.files import digest, write_atomically
from retold.errors import Problem, RetoldError
from retold.reading.problems import noting, raise_any
from retold.reading.text import read_document
from retold.study.records import Study

DEFAULT_CODER = "person"
MAX_CODEBOOK_CHARACTERS = 100_000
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


def export_items(
    study: Study,
    directory: Path,
    question: Question,
    sources: Sources,
    drawn: Sequence[Drawn],
    handout: Handout,
    **sampling: object,
) -> Exported:
    """Puts a question about each item of a sample. Coders after the first get a fifth of it."""
    key = make_key(study, directory, question, drawn)
    key = replace(key, order=digest([question.name, drawn])[:16], sampling=sampling)
    return Exported(
        write_sheets(study, directory, key, handout, partial(lay_out, question, sources))
    )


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


def latest_codebook(folder: Folder, question: str) -> str:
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
