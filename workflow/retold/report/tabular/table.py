"""A table of finished text, which the page, LaTeX, Word and Markdown all render alike."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from retold.report import wording as w
from retold.report.lookups import all_real
from retold.tables.columns import TableRow

Columns = Mapping[str, Callable[[TableRow], str]]
STATUS = {"singular": "singular fit", "not_estimable": "not estimable"}
STATUS_TITLE = "Status"


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    header: list[str]
    numeric: list[bool]
    rows: list[list[str]]
    notes: list[str]
    # The page turns this many leading columns into headings over the rows that share them.
    headings: int = 0
    # False for one that is long, and seldom belongs in a manuscript.
    exported: bool = True
    # True if nothing in it is simulated, whatever else the study holds.
    real: bool = False
    # False for an exported one whose rows the manuscript has in another table.
    supplementary: bool = True


def tabulate(
    name: str,
    title: str,
    rows: Iterable[TableRow],
    labels: Columns,
    values: Columns,
    *notes: str,
    headings: int = 0,
    exported: bool = True,
    supplementary: bool = True,
) -> Table:
    """`labels` are the columns on the left, and `values` the numbers.

    Rows with a `status` get a last column for it, and their notes become numbered footnotes.
    """
    rows = list(rows)
    cells = [[column(row) for column in (*labels.values(), *values.values())] for row in rows]
    header, numeric = [*labels, *values], [False] * len(labels) + [True] * len(values)
    footnotes: dict[str, str] = {}
    if any(row.get("note") or row.get("status", "ok") != "ok" for row in rows):
        header, numeric = [*header, STATUS_TITLE], [*numeric, False]
        for line, row in zip(cells, rows, strict=True):
            mark = row["note"] and footnotes.setdefault(row["note"], f"[{len(footnotes) + 1}]")
            line.append(f"{STATUS.get(row['status'], row['status'])} {mark or ''}".strip())
    explained = [f"{mark} {note}" for note, mark in footnotes.items()]
    said = [*filter(None, notes), *explained]
    real = all_real(rows)
    return Table(name, title, header, numeric, cells, said, headings, exported, real, supplementary)


def text(column: str) -> Callable[[TableRow], str]:
    return lambda row: row[column] or w.MISSING


def shown(column: str, format: Callable[..., str]) -> Callable[[TableRow], str]:
    return lambda row: format(row[column])


def units(row: TableRow) -> str:
    return w.MISSING if row["n"] is None else f"{row['n']:,} {row['unit']}"
