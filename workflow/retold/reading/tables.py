"""The one reader of CSV, TSV and xlsx tables."""

from collections.abc import Collection, Mapping, Sequence
from contextvars import ContextVar
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from msgspec import Struct

from retold.errors import Problem, RetoldError
from retold.reading.delimited import QUOTING, possible_delimiters, split_rows
from retold.reading.encodings import clean, decode
from retold.reading.headers import Columns, Header
from retold.reading.limits import MAX_FILE_BYTES, read_bytes
from retold.reading.problems import raise_any
from retold.reading.surveys import Lines, extra_header_rows
from retold.reading.workbook import read_worksheets
from retold.reading.zips import OLD_OFFICE_SIGNATURE, ZIP_SIGNATURE

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")
HEADER_SEARCH_CHARACTERS = 200_000
# Set for an experiment whose replies are to the sheet as retold 0.2.0 read it.
AS_RELEASED = ContextVar("as_released", default=False)
# By line and column.
Numbers = dict[int, dict[str, float]]


class InputRow(Struct, frozen=True):
    line: int
    # Every named column, in the file's order.
    cells: dict[str, str]
    # Text under no header, by the name of the column to its left.
    beside: dict[str, str] = {}
    # The exact values of a workbook's cells that were read as they are shown.
    numbers: dict[str, float] = {}
    # What stands between the cells of a text file.
    separator: str = ""

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    aliases: Mapping[str, str] = MappingProxyType({}),
    max_bytes: int = MAX_FILE_BYTES,
    as_shown: Collection[str] = ("text",),
    rivals: Collection[str] = (),
) -> list[InputRow]:
    """The rows under the header. `aliases` maps other names of a column to its proper one.

    A proper name wins over an alias, and an earlier alias over a later one. But a table is refused
    if one of the aliases in `rivals` loses, and says something else than the winner.
    In the columns `as_shown`, a workbook's cell is what Excel shows: 10%, and not 0.1.
    """
    columns = Columns(required, optional, aliases)
    header, lines, numbers, separator = read_grid(path, columns, max_bytes, as_shown)
    places = _places(header)
    first = header.names.index(next(name for name in header.names if name in columns.wanted))
    gaps = {name: at + 1 for name, at in places.items() if not any(header.names[at + 1 : at + 2])}
    openings = {header.names[first], header.written[first].lower()}
    rows = []
    start = extra_header_rows(header.written, lines)
    for place, (line, cells) in enumerate(lines):
        if place < start:
            continue
        cells.extend([""] * (len(header.names) + 1 - len(cells)))
        # Files that were joined end to end repeat their header.
        if cells[first].lower() in openings and _is_header(cells, header, columns):
            start = place + 1 + extra_header_rows(header.written, lines[place + 1 : place + 3])
            continue
        beside = {name: cells[place] for name, place in gaps.items() if cells[place]}
        named = {name: cells[place] for name, place in places.items()}
        rows.append(InputRow(line, named, beside, numbers.get(line, {}), separator))
    for loser, winner in columns.passed_over(header, () if AS_RELEASED.get() else rivals).items():
        _check_alike(rows, header, loser, winner, path)
    return rows


class Grid(NamedTuple):
    header: Header
    # All that follow the header.
    lines: Lines
    numbers: Numbers
    separator: str


def read_grid(path: Path, columns: Columns, max_bytes: int, as_shown: Collection[str]) -> Grid:
    """The cells by their places, for a table whose columns are not all known beforehand."""
    content = read_bytes(path, max_bytes)
    if content.startswith((ZIP_SIGNATURE, OLD_OFFICE_SIGNATURE)):
        return Grid(*_from_workbook(path, columns, max_bytes, as_shown), "")
    header, lines, separator = _from_text(clean(decode(content, path)), path, columns)
    return Grid(header, lines, {}, separator)


def _check_alike(rows: list[InputRow], header: Header, loser: int, winner: int, path: Path) -> None:
    for row in rows:
        lost, kept = row[header.names[loser]], row[header.names[winner]]
        # A number beside words is their label, as in `question,text` over `7,Why?`.
        if lost not in ("", kept) and (kept.isdecimal() or not lost.isdecimal()):
            cause = (
                f"The columns '{header.written[winner]}' and '{header.written[loser]}' both mean "
                f"'{header.names[winner]}', and they differ on line {row.line}."
            )
            fix = "Join them in one column, or rename the one that is not meant, say to 'notes'."
            raise RetoldError(Problem(cause, fix, path, header.line))


def _is_header(cells: list[str], header: Header, columns: Columns) -> bool:
    return header.wanted > 1 and columns.as_header(0, cells[:-1]).names == header.names


def _places(header: Header) -> dict[str, int]:
    places: dict[str, int] = {}
    for place, name in enumerate(header.names):
        if name:
            places[f"{name}_{place + 1}" if name in places else name] = place
    return places


def _from_text(text: str, path: Path, columns: Columns) -> tuple[Header, Lines, str]:
    top = text[:HEADER_SEARCH_CHARACTERS]
    headers = {
        delimiter: columns.find_header(split_rows(top, delimiter, path))
        for delimiter in possible_delimiters(top)
    }
    # With a single column, only the file's name tells whether a comma is text.
    usual = "\t" if path.suffix.lower() == ".tsv" else ","
    delimiter = max(
        headers, key=lambda each: (headers[each].fit, len(headers[each].names), each == usual)
    )
    header = headers[delimiter]
    raise_any(columns.problems(header, path))
    lines = list(split_rows(text, delimiter, path, strict_after=header.line - 1))[1:]
    if lines and lines[-1][1] == ["```"]:  # the end of a table that was pasted from a chat
        lines.pop()
    raise_any(_spilled(header, lines, delimiter, path))
    return header, lines, delimiter


def _spilled(header: Header, lines: Lines, delimiter: str, path: Path) -> list[Problem]:
    """Rows that an unquoted delimiter has pushed out of their columns."""
    named = max(place for place, name in enumerate(header.names) if name) + 1
    # Empty cells at the end are harmless only if every row has them.
    width = max(len(header.names), min((len(cells) for _, cells in lines), default=0))
    return [
        Problem(
            f"The row has {len(cells)} cells, but the header names {named}. "
            f"A {delimiter!r} in the text may have split a cell.",
            QUOTING,
            path,
            line,
        )
        for line, cells in lines
        if len(cells) > width or any(cells[named:])
    ]


def _from_workbook(
    path: Path, columns: Columns, max_bytes: int, as_shown: Collection[str]
) -> tuple[Header, Lines, Numbers]:
    sheets = read_worksheets(path, max_bytes)
    found = [(columns.find_header(sheet.rows.items()), sheet) for sheet in sheets]
    if not found:
        raise RetoldError(Problem("The workbook has no visible sheet.", "Unhide one.", path))
    if len(titles := [repr(sheet.title) for header, sheet in found if header.complete]) > 1:
        cause = f"The sheets {' and '.join(titles)} each hold such a table."
        raise RetoldError(Problem(cause, "Keep one, and delete or hide the rest.", path))
    header, sheet = max(found, key=lambda pair: pair[0].fit)
    raise_any(columns.problems(header, path))
    wanted = {place: name for place, name in enumerate(header.names) if name in columns.wanted}
    numbers: Numbers = {}
    for (line, place), cell in sheet.formatted.items():
        if line <= header.line or wanted.get(place) not in as_shown:
            continue
        if (number := cell.number()) is not None:
            numbers.setdefault(line, {})[wanted[place]] = number
        if AS_RELEASED.get():
            continue
        if (shown := cell.shown()) is not None:
            sheet.rows[line][place] = shown
        elif number is None:
            date = sheet.rows[line][place]
            sheet.faults[line, place] = (
                f"holds the date {date}, which Excel makes of 1-2 or 5/7 too"
            )
        else:
            sheet.faults[line, place] = "has a number format that cannot be read"
    fix = "Format the cell as Text, and type its value again."
    raise_any(
        [
            Problem(f"The '{wanted[place]}' cell {reason}.", fix, path, line)
            for (line, place), reason in sheet.faults.items()
            if line > header.line and place in wanted
        ]
    )
    lines = [(line, cells) for line, cells in sheet.rows.items() if line > header.line]
    return header, lines, numbers
