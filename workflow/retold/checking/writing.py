"""A sheet as a page, an xlsx workbook, or a CSV file with its instructions beside it."""

import csv
import io
import math
import re
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Border, Font, NamedStyle, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from retold.checking.layout import CodingSheet
from retold.checking.page import render_page
from retold.checking.records import NO_ANSWER
from retold.errors import Problem, RetoldError
from retold.reading.limits import MAX_DATA_BYTES

MAX_ROWS = 200_000
MAX_CELL_CHARACTERS = 32_767
MAX_ROW_POINTS = 409
LINE_POINTS = 13.5
WIDTHS = {
    "id": 17,
    "source": 7,
    "reply": 80,
    "statement": 36,
    "options": 30,
    "marks": 22,
    "note": 18,
}
USUAL_WIDTH = 12
ANSWER_COLUMNS = ("answer", "follow_up", "note")
PROSE_WIDTH = 90
# A long paragraph takes several rows, since a row's height is limited.
PROSE_ROW = re.compile(r"(?s).{1,2000}(?:$|[.!?]\s)|.{1,2000}\s|.{2000}")
# Excel keeps a drop-down list as one short text, with commas between the choices.
MAX_LIST_CHARACTERS = 255
UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def render(sheet: CodingSheet, path: Path) -> dict[Path, bytes]:
    """The content of each file to write."""
    if path.suffix.lower() not in (".xlsx", ".csv", ".html"):
        fix = "End its name in .html, .xlsx or .csv."
        raise RetoldError(Problem("A sheet is a web page, xlsx or CSV.", fix, path))
    if path.suffix.lower() == ".html":
        return {path: render_page(sheet, path.stem.removesuffix(f"-{sheet.coder}")).encode()}
    size = sum(len(text.encode()) + 4 for row in sheet.cells() for text in row.values())
    # The margin leaves room for the marks, and for an editor that saves in UTF-16.
    if len(sheet.rows) > MAX_ROWS or size > MAX_DATA_BYTES * 0.45:
        cause = f"The sheet would have {len(sheet.rows):,} rows, too many to code and take back."
        raise RetoldError(Problem(cause, "Export a smaller sample."))
    if path.suffix.lower() == ".xlsx":
        return {path: _workbook(sheet)}
    sources = [f"{title}\n\n{text}" for title, text in _sources(sheet).items()]
    codebook = [f"Codebook\n\n{sheet.codebook}"] if sheet.codebook else []
    guide = "\n\n".join([*sheet.instructions, *codebook, *sources]) + "\n"
    return {path: _csv(sheet), path.with_name(f"{path.stem}-instructions.txt"): guide.encode()}


def _sources(sheet: CodingSheet) -> dict[str, str]:
    name = sheet.question.form.source.capitalize()
    return {f"{name} {number}": source.text for number, source in sheet.sources.items()}


def _csv(sheet: CodingSheet) -> bytes:
    stream = io.StringIO()
    writer = csv.writer(stream)
    writer.writerow(sheet.columns.values())
    writer.writerows(map(_inert, row.values()) for row in sheet.cells())
    # Without the byte-order mark, Excel does not read UTF-8.
    return stream.getvalue().encode("utf-8-sig")


def _inert(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running the text as a formula."""
    text = UNPRINTABLE.sub(" ", text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _workbook(sheet: CodingSheet) -> bytes:
    if max(len(text) for row in sheet.cells() for text in row.values()) > MAX_CELL_CHARACTERS:
        cause = f"An output is longer than the {MAX_CELL_CHARACTERS:,} characters of an xlsx cell."
        raise RetoldError(Problem(cause, "Export with --format csv."))
    book = Workbook(write_only=True)
    for style in _styles():
        book.add_named_style(style)
    codebook = {"Codebook": sheet.codebook.split("\n\n")} if sheet.codebook else {}
    _add_prose(book.create_sheet("Instructions"), {"How to code": sheet.instructions} | codebook)
    _add_rows(book.create_sheet("Coding"), sheet)
    if sources := {title: text.split("\n\n") for title, text in _sources(sheet).items()}:
        _add_prose(book.create_sheet(sheet.question.sources_title), sources)
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def _styles() -> list[NamedStyle]:
    line = Side(style="thin", color="D0D0D0")

    def style(name: str, fill: str, ink: str = "000000", bold: bool = False) -> NamedStyle:
        return NamedStyle(
            name,
            font=Font(name="Arial", size=10, color=ink, bold=bold),
            fill=PatternFill("solid", fgColor=fill),
            border=Border(left=line, right=line, top=line, bottom=line),
            alignment=Alignment(wrap_text=True, vertical="top"),
            # As text, a cell stays text even when someone edits it.
            number_format="@",
        )

    return [
        style("sheet heading", "24425F", ink="FFFFFF", bold=True),
        style("sheet answer", "FFF8DC"),
        style("sheet text 0", "FFFFFF"),
        style("sheet text 1", "E8F0F8"),
        style("sheet statement 0", "FFFFFF", bold=True),
        style("sheet statement 1", "E8F0F8", bold=True),
    ]


def _add_prose(page: Any, sections: dict[str, list[str]]) -> None:
    page.column_dimensions["A"].width = PROSE_WIDTH
    page.sheet_view.showGridLines = False
    _fit_to_paper(page)
    lines = []
    for title, paragraphs in sections.items():
        lines.append((title, "sheet heading"))
        lines += [(row, "sheet text 0") for text in paragraphs for row in PROSE_ROW.findall(text)]
    for number, (text, style) in enumerate(lines, start=1):
        page.row_dimensions[number].height = _height(text, PROSE_WIDTH)
        page.append([_cell(page, text, style)])


def _add_rows(page: Any, sheet: CodingSheet) -> None:
    last = len(sheet.rows) + 1
    page.freeze_panes = "A2"
    page.auto_filter.ref = f"A1:{get_column_letter(len(sheet.columns))}{last}"
    _fit_to_paper(page)
    letters = {part: get_column_letter(place) for place, part in enumerate(sheet.columns, start=1)}
    for part, letter in letters.items():
        page.column_dimensions[letter].width = WIDTHS.get(part, USUAL_WIDTH)
    for (part, choices), spans in _drop_downs(sheet).items():
        cells = " ".join(f"{letters[part]}{first}:{letters[part]}{last}" for first, last in spans)
        page.data_validations.append(
            DataValidation(type="list", formula1=f'"{choices}"', allow_blank=True, sqref=cells)
        )
    page.append([_cell(page, header, "sheet heading") for header in sheet.columns.values()])
    height = cache(_height)
    band, previous = 1, ""
    for number, row in enumerate(sheet.cells(), start=2):
        output = row["id"].partition("-")[0]
        band, previous = band ^ (output != previous), output
        page.row_dimensions[number].height = max(
            height(row[part], width) for part, width in WIDTHS.items() if part in row
        )
        page.append([_cell(page, text, _style(part, band)) for part, text in row.items()])


def _drop_downs(sheet: CodingSheet) -> dict[tuple[str, str], list[tuple[int, int]]]:
    """For each column and list of choices, the first and last lines that offer it."""
    spans: dict[tuple[str, str], list[tuple[int, int]]] = {}
    line = 2
    for options, rows in groupby(row.options for row in sheet.rows):
        count, labels = len(list(rows)), options.labels if options else {}
        choices = ",".join([*labels, NO_ANSWER]) if options else "1,0"
        fits = len(choices) <= MAX_LIST_CHARACTERS and not re.search('[,"=]', "".join(labels))
        if fits and (labels or not options):
            spans.setdefault(("answer", choices), []).append((line, line + count - 1))
        line += count
    if sheet.question.follow_up and sheet.asks_follow_up:
        spans["follow_up", ",".join(sheet.question.follow_up.choices)] = [(2, line - 1)]
    return spans


def _style(column: str, band: int) -> str:
    if column in ANSWER_COLUMNS:
        return "sheet answer"
    return f"sheet statement {band}" if column == "statement" else f"sheet text {band}"


def _cell(page: Any, text: str, style: str) -> Any:
    cell = WriteOnlyCell(page, UNPRINTABLE.sub(" ", text) or None)
    if text:
        cell.data_type = "s"  # openpyxl takes text that begins with = for a formula
    cell.style = style
    return cell


def _height(text: str, width: int) -> float:
    # Characters past U+2E80, such as Chinese ones, are twice as wide.
    lengths = (sum(1 + (char > "\u2e80") for char in line) for line in text.split("\n"))
    lines = sum(max(1, math.ceil(length / width)) for length in lengths)
    return min(MAX_ROW_POINTS, LINE_POINTS * lines + 8)


def _fit_to_paper(page: Any) -> None:
    page.page_setup.orientation = "landscape"
    page.page_setup.fitToHeight = 0
    page.sheet_properties.pageSetUpPr.fitToPage = True
