"""The stories and sheets that a config names: their cells, and changes to them."""

import csv
import io
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from retold.api.editing import edit, require_revision, settings
from retold.core.files import file_digest, write_atomically, write_once
from retold.errors import Problem, RetoldError
from retold.kinds.chain import events, stories
from retold.kinds.survey import sheets
from retold.reading.encodings import decode
from retold.reading.headers import Columns
from retold.reading.limits import MAX_DATA_BYTES, MAX_FILE_BYTES, read_bytes
from retold.reading.tables import Grid, read_grid
from retold.study.conditions import as_list
from retold.study.sources import Sources

Role = Literal["events", "propositions", "items", "story"]
COLUMNS = {
    "events": Columns(("story", "event"), ("episode", "draft"), events.ALIASES),
    "propositions": Columns(("id", "text", "tags"), stories.OPTIONAL_COLUMNS, stories.ALIASES),
    "items": Columns(("item", "text"), ("version",), sheets.ALIASES),
}
IN_EXCEL = "Change it in Excel, and then replace the file."


@dataclass(frozen=True)
class Material:
    # From the study's folder, with forward slashes.
    name: str
    experiment: str
    # A story that has no table of propositions has the role "story".
    role: Role
    # The name of the story's own file, for its propositions.
    story: str = ""


@dataclass(frozen=True)
class Sheet:
    revision: str
    headers: tuple[str, ...] = ()
    # What retold takes each column for, such as "tags" for one that is headed Category.
    meanings: tuple[str, ...] = ()
    # By the number of the line, as problems give it.
    rows: tuple[tuple[int, tuple[str, ...]], ...] = ()
    # The text and the revision of the story that it belongs to.
    story: str = ""
    story_revision: str = ""
    # What kept the file from being read.
    problems: tuple[Problem, ...] = ()

    def column(self, meaning: str) -> list[str]:
        places = [at for at, it in enumerate(self.meanings) if it.lower() == meaning.lower()]
        return [cells[at] for _, cells in self.rows for at in places if cells[at]]


def materials(directory: str | Path = ".") -> tuple[Material, ...]:
    """Those that are there, inside the study's folder. The study need not be valid."""
    experiments, found = settings(directory).data.get("experiments"), list[Material]()
    for name, entry in experiments.items() if isinstance(experiments, dict) else ():
        if isinstance(entry, dict):
            listed = [it for own in as_list(entry.get("stories") or []) for it in as_list(own)]
            for given in (*listed, entry.get("items")):
                with suppress(RetoldError, ValueError):
                    found += _named(Path(directory), str(given), name, given in listed)
    return tuple(found)


def _named(folder: Path, given: str, experiment: str, is_story: bool) -> Iterator[Material]:
    def inside(path: Path) -> str:
        return path.resolve().relative_to(folder.resolve()).as_posix()

    if (path := Sources(folder, confined=True).locate(given)).is_file():
        yield Material(inside(path), experiment, "events" if is_story else "items")
    elif is_story:
        story, *tables = map(inside, stories.story_files(path))
        yield Material(
            [story, *tables][-1], experiment, "propositions" if tables else "story", story
        )


def sheet(directory: str | Path, material: Material) -> Sheet:
    folder = Path(directory)
    revision, of_story = (
        file_digest(folder / (it or material.name)) for it in ("", material.story)
    )
    try:
        story = stories.read_story_text(folder / material.story) if material.story else ""
        if material.role == "story":
            return Sheet(revision, story=story, story_revision=of_story)
        header, lines, *_ = _grid(folder / material.name, material.role)
    except RetoldError as error:
        return Sheet(revision, story_revision=of_story, problems=error.problems)
    width = max(at for at, it in enumerate(header.written, 1) if it)
    rows = tuple((line, (*cells, *[""] * width)[:width]) for line, cells in lines)
    return Sheet(
        revision, (*header.written[:width],), (*header.names[:width],), rows, story, of_story
    )


def tags_of(directory: str | Path, material: Material) -> list[str]:
    """The tags that a hypothesis can name."""
    with suppress(RetoldError):
        if material.role == "events":
            path = Path(directory) / material.name
            return list(events.tag_headers(events.read_rows(path), path))
        read = stories.read_story((Path(directory) / material.name).parent, may_be_bare=True)
        return [tag for it in read.propositions for tag in it.tags]
    return []


def edit_cells(
    directory: str | Path, material: Material, cells: Mapping[tuple[int, int], str], revision: str
) -> None:
    """By line and column, from 0. The line after the last adds a row. Other cells stay."""
    path = Path(directory) / material.name
    require_revision(path, revision)
    grid = _grid(path, material.role)
    content = (_in_text if grid.separator else _in_workbook)(path, grid, cells)
    require_revision(path, revision)
    write_atomically(path, content)


def replace_file(directory: str | Path, name: str, source: Path, revision: str) -> None:
    path = Sources(Path(directory), confined=True).locate(name)
    if source.suffix.lower() != path.suffix.lower():
        cause = f"This is not the same kind of file as {path.name}."
        raise RetoldError(Problem(cause, f"Save it as {path.suffix}.", source))
    content = read_bytes(source)
    require_revision(path, revision)
    write_atomically(path, content)


def add_file(directory: str | Path, source: Path) -> str:
    """Copies a table, such as people's answers, into the study. Returns its name for the config."""
    folder, name = Path(directory), f"resources/tables/{source.name}"
    content = read_bytes(source, MAX_DATA_BYTES)
    if not write_once(folder / name, content, folder / "resources" / ".lock"):
        raise RetoldError(Problem("The study has a file of this name.", "Rename yours.", source))
    return name


def add_story(
    directory: str | Path, experiment: str, story: Path, propositions: Path | None = None
) -> str:
    """Lists it in the experiment, with drafted propositions if it has none. Says what it did."""
    from retold.kinds.chain.drafting.own_study import story_in_study
    from retold.study.presets import write_study

    config, at = settings(directory), ("experiments", experiment, "stories")
    added = story_in_study(Path(directory), story, propositions)
    write_study(Path(directory), added.files)
    edit(directory, {at: [*(config.get(at) or ()), added.folder.as_posix()]}, config.revision)
    return added.note


def _grid(path: Path, role: str) -> Grid:
    return read_grid(path, COLUMNS[role], MAX_FILE_BYTES, ("text",))


def _in_text(path: Path, grid: Grid, cells: Mapping[tuple[int, int], str]) -> bytes:
    text = decode(path.read_bytes(), path).removeprefix("\ufeff")
    reader, rows, line = (
        csv.reader(io.StringIO(text, ""), delimiter=grid.separator, skipinitialspace=True),
        {},
        1,
    )
    for row in reader:
        rows[line], line = row, reader.line_num + 1
    last = grid.lines[-1][0] if grid.lines else grid.header.line
    for (number, column), value in cells.items():
        row = rows.setdefault(line if number > last else number, [""] * len(grid.header.written))
        row += [""] * (column + 1 - len(row))
        row[column] = value
    out, ending = io.StringIO(), "\r\n" if "\r\n" in text else "\n"
    csv.writer(out, delimiter=grid.separator, lineterminator=ending).writerows(rows.values())
    # Without the mark, Excel would misread every accent.
    return out.getvalue().encode("ascii" if out.getvalue().isascii() else "utf-8-sig")


def _in_workbook(path: Path, grid: Grid, cells: Mapping[tuple[int, int], str]) -> bytes:
    from openpyxl import load_workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, MergedCell

    book = load_workbook(path, rich_text=True)
    # Saving would lose the values that Excel worked out.
    if any(cell.data_type == "f" for it in book.worksheets for row in it.rows for cell in row):
        raise RetoldError(Problem("This workbook has formulas.", IN_EXCEL, path))
    visible = [it for it in book.worksheets if it.sheet_state == "visible"]
    table = max(
        visible,
        key=lambda it: sum(
            str(cell.value).strip() in grid.header.written for cell in it[grid.header.line]
        ),
    )
    for (line, column), value in cells.items():
        if isinstance(cell := table.cell(line, column + 1), MergedCell):
            raise RetoldError(Problem("This cell is merged with another.", IN_EXCEL, path, line))
        cell.value = ILLEGAL_CHARACTERS_RE.sub("", value) or None
        # As text, a cell is never run as a formula or turned into a date.
        cell.number_format, cell.data_type = "@", "s" if cell.value else "n"
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()
