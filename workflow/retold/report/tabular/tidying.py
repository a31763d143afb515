"""A table without its empty rows and columns, and the same table as a paper prints it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from retold.report import wording as w
from retold.report.tabular.table import STATUS, STATUS_TITLE, Table

FOOTNOTE, MARK = re.compile(r"(\[\d+\]) (.*)", re.DOTALL), re.compile(r" ?(\[\d+\])$")
NO_RESULT = (STATUS["not_estimable"], "skipped")
EMPTY = ("", w.MISSING)


def tidied(table: Table) -> Table:
    """Leaves out rows of dashes, which a note counts and explains, and then columns of dashes."""
    kept = [row for row in table.rows if not has_no_values(table, row)]
    if lost := len(table.rows) - len(kept):
        said = f"{w.counted(lost, 'row')} with no values {'is' if lost == 1 else 'are'} left out."
        unused = marks_in(table.rows) - marks_in(kept)
        notes = {it: FOOTNOTE.fullmatch(it) for it in table.notes}
        reasons = {it: found[2] for it, found in notes.items() if found and found[1] in unused}
        general = [it for it, found in notes.items() if not found]
        footnotes = [it for it, found in notes.items() if found and it not in reasons]
        said = " ".join([said, *reasons.values()])
        table = renumbered(replace(table, rows=kept, notes=[*general, said, *footnotes]))
    return without_empty_columns(table)


def for_paper(table: Table) -> Table:
    """With no advice to the author, no status of "ok", and blanks in place of dashes."""
    notes = [w.for_readers(it) for it in table.notes if not FOOTNOTE.fullmatch(it)]
    found = filter(None, map(FOOTNOTE.fullmatch, table.notes))
    notes += [f"{it[1]} {w.for_readers(it[2])}" for it in found]
    table = renumbered(replace(table, notes=[*filter(None, notes)]))
    rows = [["" if it == w.MISSING else it for it in row] for row in table.rows]
    if table.header[-1] == STATUS_TITLE:
        rows = [[*cells, status.removeprefix("ok").strip()] for *cells, status in rows]
        table = replace(table, header=[*table.header[:-1], "Note"])
    return without_empty_columns(replace(table, rows=rows))


def has_no_values(table: Table, row: Sequence[str]) -> bool:
    """A row that could not be estimated may still have its count of units."""
    values = [it for it, numeric in zip(row, table.numeric, strict=True) if numeric]
    if table.header[-1] == STATUS_TITLE and row[-1].startswith(NO_RESULT):
        return bool(values) and not re.search(r"\d", "".join(values[:2]))
    return bool(values) and all(it in EMPTY for it in values)


def marks_in(rows: Sequence[Sequence[str]]) -> set[str]:
    """A footnote's mark ends its row."""
    return {found[1] for row in rows if (found := MARK.search(row[-1]))}


def renumbered(table: Table) -> Table:
    """Footnotes that say the same become one, and those that say nothing go."""
    given = {it[1]: it[2] for it in map(FOOTNOTE.fullmatch, table.notes) if it}
    texts = dict.fromkeys(filter(None, given.values()))
    marks = {text: f"[{number}]" for number, text in enumerate(texts, 1)}

    def mark(found: re.Match[str]) -> str:
        return f" {marks.get(given[found[1]], '')}" if found[1] in given else found[0]

    rows = [[*cells, MARK.sub(mark, last).strip()] for *cells, last in table.rows]
    general = [it for it in table.notes if not FOOTNOTE.fullmatch(it)]
    return replace(table, rows=rows, notes=[*general, *(f"{m} {it}" for it, m in marks.items())])


def without_empty_columns(table: Table) -> Table:
    used = [n for n in range(len(table.header)) if any(row[n] not in EMPTY for row in table.rows)]
    if not used:
        return table
    return replace(
        table,
        header=[table.header[n] for n in used],
        numeric=[table.numeric[n] for n in used],
        rows=[[row[n] for n in used] for row in table.rows],
        headings=sum(n < table.headings for n in used),
    )
