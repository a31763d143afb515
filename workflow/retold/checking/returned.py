"""Takes coded sheets back, after whatever a spreadsheet program has done to them."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from math import inf, isfinite
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace
from rapidfuzz.fuzz import ratio

from retold.answers.wrappers import unwrapped
from retold.checking.blinding import check_coder_name
from retold.checking.folder import Folder, best_key, open_folder, store
from retold.checking.records import (
    ADJUDICATED,
    NO_ANSWER,
    Cell,
    Form,
    Key,
    Mark,
    Marks,
    Options,
    Returned,
)
from retold.errors import Problem
from retold.reading.limits import MAX_DATA_BYTES
from retold.reading.problems import noting, raise_any, refuse
from retold.reading.tables import InputRow, read_table
from retold.reading.values import as_name, is_missing, parse_mark

NO_ANSWER_WORDS = {NO_ANSWER, "no answer", "none", "no", "invalid"}
# Three digits after a comma could be thousands or decimals, so they do not match.
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+|\d+,(?!\d{3}$)\d+)(e[+-]?\d\d?)?")
TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z")
# The page puts an apostrophe before a note that a spreadsheet would run as a formula.
FORMULA_GUARD = re.compile(r"^'(?='*\s*[=+\-@])")
MIN_LIKENESS = 90


class Entry(NamedTuple):
    path: Path
    line: int
    coder: str
    key: Key
    row_id: str
    cell: Cell
    mark: Mark
    # False if a blank under `note` does not mean that the coder has no note.
    tells_note: bool


@dataclass(frozen=True)
class SheetSummary:
    file: Path
    coder: str
    new: int
    changed: int
    unchanged: int
    blank: int
    # True if it has only yes-or-no rows, and none is marked no.
    only_yes: bool
    # Answers that a later save has replaced.
    older: int
    notes: int
    # The lines and notes of rows with no code, which no table has a row for.
    uncoded_notes: tuple[tuple[int, str], ...]

    def __str__(self) -> str:
        text = (
            f"{self.file}: {self.new:,} new codes by {self.coder}, {self.changed:,} changed, "
            f"{self.unchanged:,} as before; {self.blank:,} rows are blank."
        )
        if self.blank and self.only_yes:
            text += " No row is marked no, and a blank is uncoded: write 0 for no."
        if self.changed:
            text += " The earlier codes stay on record. For a second person, use --coder."
        if self.older:
            text += f" A later save has replaced {self.older:,} of its answers, and stands."
        if self.notes:
            text += f" Notes: {self.notes:,}."
        lines = (
            f"\n  Line {line} has no code, but a note: {it}" for line, it in self.uncoded_notes
        )
        return text + "".join(lines)


@dataclass(frozen=True)
class ImportSummary:
    """Prints as the message for the user."""

    sheets: tuple[SheetSummary, ...]

    def __str__(self) -> str:
        return "\n".join(map(str, self.sheets))


def import_sheets(
    directory: Path, files: Sequence[Path], coder: str | None = None, taken: Sequence[str] = ()
) -> ImportSummary:
    """Stores every file's marks or, if there is any problem, none. No coder may be `taken`."""
    folder = open_folder(directory)
    problems: list[Problem] = []
    entries: list[Entry] = []
    for path in files:
        with noting(problems, path):
            entries += _read_sheet(path, folder, coder, taken, problems)
    raise_any([*problems, *_conflicts(entries)])
    sheets: dict[tuple[Path, str, str], list[Entry]] = {}
    for entry in entries:
        sheets.setdefault((entry.path, entry.coder, entry.key.question), []).append(entry)
    marks = {question: folder.marks(question) for _, _, question in sheets}
    answered = {
        (sheet.coder, row_id)
        for sheet in folder.returned
        for row_id, mark in sheet.marks.items()
        if mark.present is not None
    }
    return ImportSummary(
        tuple(
            _keep(directory, rows, marks[question].setdefault(name, {}), answered)
            for (_, name, question), rows in sheets.items()
        )
    )


def _read_sheet(
    path: Path, folder: Folder, coder: str | None, taken: Sequence[str], problems: list[Problem]
) -> list[Entry]:
    if path.suffix.lower() in (".html", ".htm"):
        cause = "This is the page itself, which holds no codes: they are in the coder's browser."
        raise refuse(cause, "Ask the coder to press Save in the page, and import that CSV file.")
    rows = read_table(path, ("id",), max_bytes=MAX_DATA_BYTES)
    keys = {name: key for key in folder.keys.values() for name in key.items or key.outputs}
    if not any(row["id"].lower().partition("-")[0] in keys for row in rows):
        cause = "No row of this sheet was exported from this study."
        raise refuse(cause, "Import it into the study whose resources/sheets/ holds its key.")
    # The ids tell which question was asked, and so which columns to look for.
    form = best_key(folder.keys.values(), [row["id"].lower() for row in rows], "").form
    optional = filter(
        None, (form.reply, form.statement, form.follow_up, "note", "coder", "changed")
    )
    rows = read_table(path, ("id", form.answer), tuple(optional), max_bytes=MAX_DATA_BYTES)
    name = _coder_of(rows, coder, folder)
    own = best_key(folder.keys.values(), [row["id"].lower() for row in rows], name)
    keys |= dict.fromkeys(own.items or own.outputs, own)
    entries = []
    for row in rows:
        with noting(problems, path, row.line):
            entries.append(_entry(path, row, keys, name))
    if any(entry.key.purpose == "coding" for entry in entries):
        check_coder_name(name, taken)
    if len(entries) == len(rows) and all(
        entry.mark.present is None and not entry.mark.note for entry in entries
    ):
        raise refuse("Nothing in this sheet is coded.", "Check that it is the copy that was saved.")
    return entries


def _coder_of(rows: Sequence[InputRow], given: str | None, folder: Folder) -> str:
    """Ann is ann: another case must not make a second person."""
    typed = [given] if given else [row["coder"] for row in rows if row["coder"]]
    names = {name.lower(): name for name in reversed(typed)}
    if len(names) != 1:
        several = (
            f"several coders, such as {' and '.join(repr(it[:40]) for it in sorted(names)[:2])}"
        )
        cause = f"The sheet names {several if names else 'no coder'}."
        raise refuse(cause, "Say whose codes these are with --coder.")
    return folder.spelling_of(*names.values())


def _entry(path: Path, row: InputRow, keys: Mapping[str, Key], coder: str) -> Entry:
    row_id = row["id"].lower()
    key = keys.get(row_id.partition("-")[0])
    if key is None or (found := key.find(row_id)) is None:
        raise refuse(f"The id {row['id'][:40]!r} was never exported.", "Restore the row's id.")
    output, statement = found
    form = key.form
    if not (_shows(row[form.reply], output.text) and _alike(row[form.statement], statement.shown)):
        cause = "The row's text is not what was exported with its id."
        raise refuse(cause, "If some columns were sorted without the others, undo that.")
    options = key.options(row_id)
    present, choice = _one_of(row[form.answer], options) if options else _yes_or_no(row, form)
    coder = ADJUDICATED if key.purpose == "adjudication" else coder
    if (changed := row["changed"]) and not TIME.fullmatch(changed):
        cause = f"{changed[:40]!r} under 'changed' is not a time as the page writes it."
        raise refuse(cause, "Import the file as the page saved it, or clear that column.")
    note = FORMULA_GUARD.sub("", row["note"])
    mark = Mark(present, choice, note, changed)
    tells_note = bool(note or changed or (present is not None and "note" in row.cells))
    cell = Cell(output, statement.id, statement.text)
    return Entry(path, row.line, coder, key, row_id, cell, mark, tells_note)


def _yes_or_no(row: InputRow, form: Form) -> tuple[bool | None, str | None]:
    """With the choice in the follow-up, if the form has one."""
    present, typed = parse_mark(row[form.answer], form.answer), row[form.follow_up]
    if is_missing(typed):
        return present, None
    if as_name(typed) not in form.spellings:
        known = ", ".join(dict.fromkeys(filter(None, form.spellings.values())))
        cause = f"The {form.follow_up} {typed[:40]!r} is not known."
        raise refuse(cause, f"Write one of {known}, or leave it blank.")
    choice = form.spellings[as_name(typed)]
    if choice and (present is None or (not present and choice != form.neutral)):
        cause = f"The row has a {form.follow_up}, but is not marked {form.answer}."
        raise refuse(cause, f"Mark it {form.answer}, or clear the {form.follow_up}.")
    return present, choice if present else None


def _one_of(typed: str, options: Options) -> tuple[bool | None, str | None]:
    """Whether the reply gives an answer, and which. An option may itself be "No" or "N/A"."""
    typed = FORMULA_GUARD.sub("", typed)
    plain = _plain(typed)
    by_label = [label for label in options.labels if _plain(label) == plain]
    by_text = [label for label, text in options.labels.items() if text and _plain(text) == plain]
    if len(named := [typed] if typed in options.labels else by_label or by_text) == 1:
        return True, named[0]
    if plain in NO_ANSWER_WORDS:
        return False, None
    if is_missing(typed):
        return None, None
    if not options.labels and NUMBER.fullmatch(plain := plain.replace("−", "-")):
        number, (low, high) = float(plain.replace(",", ".")), options.ends or (-inf, inf)
        if low <= number <= high and isfinite(number):
            return True, f"{number + 0:.15g}"
    allowed = ", ".join(options.labels) or f"{options.shown.lower()} in plain digits"
    cause = f"The answer {typed[:40]!r} is not one that this row can have."
    raise refuse(cause, f"Write {allowed}; or 'no answer'; or leave it blank.")


def _plain(answer: str) -> str:
    return answer.casefold().removesuffix(".")


@lru_cache(maxsize=4096)
def _shows(returned: str, reply: str) -> bool:
    """A sheet shows a reply whole, or without the chat around it."""
    return _alike(returned, reply) or _alike(returned, unwrapped(reply, ""))


@lru_cache(maxsize=4096)
def _alike(returned: str, exported: str) -> bool:
    """Only plain letters are compared, since saving as CSV can spoil any other character."""
    ours, theirs = (re.sub("[^a-z]", "", text.lower())[:2000] for text in (exported, returned))
    return not returned or ratio(ours, theirs) >= MIN_LIKENESS


def _conflicts(entries: Sequence[Entry]) -> Iterator[Problem]:
    """Two codes of one row, with nothing to tell which is the newer."""
    seen: dict[tuple[str, str, Cell], Entry] = {}
    for entry in entries:
        if entry.mark.present is None:
            continue
        first = seen.setdefault((entry.coder, entry.key.question, entry.cell), entry)
        in_order = first.mark.is_older_than(entry.mark) or entry.mark.is_older_than(first.mark)
        if first.mark.code != entry.mark.code and not in_order:
            cause = f"{first.path}:{first.line} has another code for this row by {entry.coder}."
            fix = "Keep one. If two people coded, import each file with its own --coder."
            yield Problem(cause, fix, entry.path, entry.line)


def _keep(
    directory: Path, entries: Sequence[Entry], marks: Marks, answered: set[tuple[str, str]]
) -> SheetSummary:
    """Stores what is news, and brings `marks` and the `answered` row ids up to date."""
    tally: Counter[str] = Counter()
    news: dict[int, dict[str, Mark]] = {}
    for entry in entries:
        before = marks.get(entry.cell, Mark())
        mark = entry.mark if entry.tells_note else replace(entry.mark, note=before.note)
        after = marks[entry.cell] = mark.after(before)
        # An item that two samples drew must be on record as answered in each.
        drawn = entry.key.items and entry.mark.present is not None
        if after != before or (drawn and (entry.coder, entry.row_id) not in answered):
            news.setdefault(entry.key.number, {})[entry.row_id] = after
        if drawn:
            answered.add((entry.coder, entry.row_id))
        tally["notes"] += bool(entry.mark.note and after.note and after.present is not None)
        if entry.mark.present is None:
            tally["blank"] += 1
        elif before.present is None:
            tally["new"] += 1
        elif mark.is_older_than(before):
            tally["older"] += 1
        else:
            tally["unchanged" if after.code == before.code else "changed"] += 1
    path, coder = entries[0].path, entries[0].coder
    now = datetime.now(UTC).isoformat(timespec="seconds")
    for export, rows in news.items():
        store(directory, Returned(3, coder, export, path.name, now, dict(sorted(rows.items()))))
    kinds = ("new", "changed", "unchanged", "blank", "older", "notes")
    counts = {kind: tally[kind] for kind in kinds}
    uncoded = (it for it in entries if it.mark.note and marks[it.cell].present is None)
    notes = tuple((it.line, it.mark.note) for it in uncoded)
    only_yes = not any(it.mark.present is False or it.key.options(it.row_id) for it in entries)
    return SheetSummary(path, coder, **counts, only_yes=only_yes, uncoded_notes=notes)
