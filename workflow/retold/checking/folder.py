"""The files in resources/sheets/. Each is written once, and never changed."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from retold.checking.records import Cell, Key, Mark, Marks, Returned
from retold.core.files import readable_json, write_once
from retold.errors import Problem, RetoldError
from retold.migrations.sheet_formats import upgraded
from retold.reading.limits import MAX_DATA_BYTES, read_bytes
from retold.reading.problems import raise_any

SHEETS = Path("resources/sheets")
NAME = re.compile(r"(key|returned)-(\d+)\.json")
# Any name that a sync program gives such a file. Other hidden files are no data.
STRAY = re.compile(r"^(?!\.).*(key|returned)-\d.*\.json$|^\.(key|returned)-\d.*\.icloud$")
RESTORE = "Restore it from a backup or from version control."
Stored = TypeVar("Stored", Key, Returned)


@dataclass(frozen=True)
class Folder:
    keys: dict[int, Key]
    # In the order of their import.
    returned: list[Returned]

    def marks(self, question: str) -> dict[str, Marks]:
        """Each coder's latest marks on one question."""
        coders: dict[str, Marks] = {}
        for sheet in self.sheets(question):
            marks = coders.setdefault(sheet.coder, {})
            for row_id, mark in sheet.marks.items():
                cell = self.cell(sheet.export, row_id)
                marks[cell] = mark.after(marks.get(cell, Mark()))
        return coders

    def sheets(self, question: str) -> list[Returned]:
        return [each for each in self.returned if self.key(each.export).question == question]

    def key(self, export: int) -> Key:
        if export not in self.keys:
            raise _lost_key(export)
        return self.keys[export]

    def cell(self, export: int, row_id: str) -> Cell:
        if (cell := self.key(export).cell(row_id)) is None:
            raise _lost_key(export)
        return cell

    def spelling_of(self, coder: str) -> str:
        """The name as it was first imported or exported, in whatever case."""
        known = [sheet.coder for sheet in self.returned]
        known += [name for key in self.keys.values() for name in key.coders]
        return next((name for name in known if name.lower() == coder.lower()), coder)


def _lost_key(export: int) -> RetoldError:
    cause = "This key is missing or was changed, and imported codes depend on it."
    return RetoldError(Problem(cause, RESTORE, SHEETS / f"key-{export:04}.json"))


def numbered_files(directory: Path, kind: str) -> dict[int, Path]:
    _refuse_stray_files(directory)
    names = ((NAME.fullmatch(path.name), path) for path in (directory / SHEETS).glob("*.json"))
    return dict(sorted((int(name[2]), path) for name, path in names if name and name[1] == kind))


def sheet_files(directory: Path) -> list[Path]:
    """Every key and returned sheet."""
    kinds = ("key", "returned")
    return [path for kind in kinds for path in numbered_files(directory, kind).values()]


def next_number(directory: Path, kind: str) -> int:
    return max(numbered_files(directory, kind), default=0) + 1


def open_folder(directory: Path) -> Folder:
    """A key's number is its file's, which is not the one inside it if it had to be renamed."""
    written = {n: _load(path, Key) for n, path in numbered_files(directory, "key").items()}
    returned = [_load(path, Returned) for path in numbered_files(directory, "returned").values()]
    return Folder(
        {number: replace(key, number=number) for number, key in written.items()},
        [replace(sheet, export=_export_of(sheet, written)) for sheet in returned],
    )


def best_key(keys: Iterable[Key], row_ids: Collection[str], coder: str) -> Key:
    """The export that these rows are of. Two that once had the same number can share some ids."""

    def fit(key: Key) -> tuple[int, bool]:
        return sum(key.find(it) is not None for it in row_ids), coder in key.coders

    return max(keys, key=fit)


def _export_of(sheet: Returned, keys: Mapping[int, Key]) -> int:
    rivals = [replace(key, number=n) for n, key in keys.items() if sheet.export in (n, key.number)]
    return best_key(rivals, sheet.marks, sheet.coder).number if len(rivals) > 1 else sheet.export


def _refuse_stray_files(directory: Path) -> None:
    """A synced folder renames one of two files that got the same number on two computers."""
    folder, problems = directory / SHEETS, []
    found = [p for p in sorted(folder.parent.glob("sheets*/**/*.json*")) if STRAY.search(p.name)]
    own = [path for path in found if path.parent == folder and NAME.fullmatch(path.name)]
    strays = [path for path in found if path not in own]
    seen = {path.read_bytes() for path in own} if strays else set()
    numbers = count(1 + max((int(path.stem.partition("-")[2]) for path in own), default=0))
    for path in strays:
        if path.suffix == ".icloud":
            cause = "This stands for a file that iCloud has not downloaded."
            problems.append(Problem(cause, "Download the study's whole folder.", path))
        elif (content := path.read_bytes()) not in seen:
            seen.add(content)
            kind = "key" if "key-" in path.name else "returned"
            cause = "This looks like a synced folder's conflicted copy, and would go unused."
            fix = f"To use it too, rename it to {SHEETS / f'{kind}-{next(numbers):04}.json'}."
            problems.append(Problem(cause, fix, path))
    raise_any(problems)


def store(directory: Path, record: Key | Returned) -> Path:
    if isinstance(record, Key):
        path = directory / SHEETS / f"key-{record.number:04}.json"
    else:
        path = directory / SHEETS / f"returned-{next_number(directory, 'returned'):04}.json"
    try:
        if write_once(path, readable_json(record), path.with_name(".lock")):
            return path
        reason = "another command has just written it"
    except OSError as error:
        reason = str(error.strerror)
    fix = "Check that no other export or import is running, and try again."
    raise RetoldError(Problem(f"It cannot be written: {reason}.", fix, path))


def _load(path: Path, kind: type[Stored]) -> Stored:
    try:
        stored = msgspec.json.decode(read_bytes(path, 5 * MAX_DATA_BYTES))
        return msgspec.convert(upgraded(stored), kind)
    except (msgspec.DecodeError, AttributeError, KeyError, TypeError) as error:
        if "$.version" in str(error):
            cause = "A newer version of retold wrote this file."
            raise RetoldError(Problem(cause, "Upgrade retold.", path)) from None
        raise RetoldError(Problem(f"The file is damaged ({error}).", RESTORE, path)) from None
