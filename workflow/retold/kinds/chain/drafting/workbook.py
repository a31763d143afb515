"""The draft as a workbook that retold reads as it stands."""

import io
import math
from collections.abc import Sequence
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill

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
LINE_POINTS = 15


def workbook_bytes(rows: Sequence[DraftRow], origin: str) -> bytes:
    book = Workbook()
    table = book.worksheets[0]
    table.title = "Draft propositions"
    table.freeze_panes = "A2"
    lines = [
        [str(number), row.text, "", str(row.episode), row.source, row.note]
        for number, row in enumerate(rows, start=1)
    ]
    _fill(table, [list(WIDTHS), *lines], list(WIDTHS.values()))
    for cell in table["C"][1:]:
        cell.fill = PatternFill("solid", fgColor="FFF8DC")
    about = [f"This is a draft, made {origin}.", *GUIDE]
    _fill(book.create_sheet("About this draft"), [[text] for text in about], [100])
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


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
