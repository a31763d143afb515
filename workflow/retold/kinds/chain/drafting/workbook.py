"""Drafts and templates, as workbooks that retold reads as they stand."""

import io
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill

from retold.errors import Problem, RetoldError
from retold.kinds.chain.drafting.passages import DraftRow

WIDTHS = {"id": 6, "text": 62, "tags": 20, "episode": 10, "source": 62, "note": 34}
GUIDE = (
    "Read each row against the story. Reword, split, join or delete rows until each states one "
    "fact that a retelling could keep or lose. Put names in place of 'he' and 'she'. A new row "
    "needs an id of its own.",
    "Type each proposition's kind of content under 'tags', such as negative. Join several with |, "
    "as in negative|social. Leave the cell blank if your hypothesis says nothing of that row. "
    "retold never tags for you.",
    "Rows that would be kept or lost together share an episode. The draft takes each paragraph as "
    "one, and cuts long paragraphs into parts. The test counts an episode as one piece of "
    "evidence, so a few episodes give little power. If every event stands alone, clear the column.",
    "The columns 'source' and 'note' are only there to help you. They play no part in the study.",
)
TO_ATTEND_TO = ("tags", "draft")
LINE_POINTS = 15


def propositions_workbook(rows: Sequence[DraftRow], origin: str) -> bytes:
    lines = [
        [str(number), row.text, "", str(row.episode), row.source, row.note]
        for number, row in enumerate(rows, start=1)
    ]
    about = [f"This is a draft, made {origin}.", *GUIDE]
    return workbook_bytes("Draft propositions", WIDTHS, lines, about)


def workbook_bytes(
    title: str, widths: dict[str, int], rows: list[list[str]], about: Sequence[str]
) -> bytes:
    """A table with these columns, and a second sheet that explains it."""
    book = Workbook()
    table = book.worksheets[0]
    table.title, table.freeze_panes = title, "A2"
    _fill(table, [list(widths), *rows], list(widths.values()))
    for header, *cells in table.columns:
        for cell in cells if header.value in TO_ATTEND_TO else ():
            cell.fill = PatternFill("solid", fgColor="FFF8DC")
    _fill(book.create_sheet("About this sheet"), [[text] for text in about], [100])
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def check_new_workbook(out: Path) -> None:
    """Called before any model is paid."""
    if out.suffix.lower() != ".xlsx":
        raise RetoldError(Problem("This will be an Excel file.", "End its name in .xlsx.", out))
    if out.exists():
        cause = "The file exists, and retold never overwrites one."
        raise RetoldError(Problem(cause, "Give another name.", out))


def save_new(out: Path, workbook: bytes) -> None:
    out.parent.mkdir(parents=True, exist_ok=True)
    with out.open("xb") as stream:
        stream.write(workbook)


def _fill(sheet: Any, rows: list[list[str]], widths: list[int]) -> None:
    wrapped = Alignment(wrap_text=True, vertical="top")
    for number, row in enumerate(rows, start=1):
        lines = max(math.ceil(len(text) / width) for text, width in zip(row, widths, strict=True))
        sheet.row_dimensions[number].height = min(409, LINE_POINTS * lines + 5)
        for column, text in enumerate(row, start=1):
            cell = sheet.cell(number, column, text or None)
            # As text, a cell is never run as a formula or turned into a date.
            cell.alignment, cell.number_format = wrapped, "@"
            if text:
                cell.data_type = "s"
    for cell, width in zip(sheet[1], widths, strict=True):
        cell.font, cell.fill = (
            Font(name="Calibri", bold=True, color="FFFFFF"),
            PatternFill("solid", fgColor="24425F"),
        )
        sheet.column_dimensions[cell.column_letter].width = width
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
    sheet.sheet_properties.pageSetUpPr.fitToPage = True
