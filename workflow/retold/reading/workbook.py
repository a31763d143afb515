"""The cells of an xlsx workbook: their values, and the text that a person sees in them."""

import datetime
import io
import re
import warnings
from bisect import bisect_right
from pathlib import Path
from typing import Any, NamedTuple

from retold.errors import Problem, RetoldError
from retold.reading.encodings import clean
from retold.reading.limits import MAX_CELLS, MAX_FILE_BYTES, UNPACKED_RATIO, read_bytes
from retold.reading.zips import check_office_file

MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"')
FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
ESCAPED = re.compile(r"_x(00[01][0-9A-Fa-f])_")
LITERALS = re.compile(r'"[^"]*"|[\\_*].')
# The formats that Excel gives to a typed 1-2 or 5/7, and those that follow the computer's language.
UNSURE_DATE = re.compile(
    r"(?:mm-dd-yy|d-mmm(?:-yy)?|mmm-yy|m/d/yy h:mm)$|\[\$-(?:F|x-|[0-9A-F]+(?<!09)\])",
    re.IGNORECASE,
)


class Formatted(NamedTuple):
    """A cell that holds a number, a date or a truth value, and its number format."""

    value: Any
    code: str

    def shown(self) -> str | None:
        """What Excel shows, such as 10% for 0.1. None if that cannot be told for sure."""
        from xlfmt import format_value

        value = self.value
        if isinstance(value, datetime.timedelta):
            value = value / datetime.timedelta(days=1)
        if isinstance(value, datetime.date) and UNSURE_DATE.match(self.code):
            return None
        if isinstance(value, float) and self.code in ("General", "@"):
            return _text(value)  # in full, however narrow the column
        try:
            return " ".join(clean(format_value(value, self.code)).split())
        except (ArithmeticError, ValueError):
            return None

    def number(self) -> float | None:
        """Not rounded as it is shown. A percentage counts as people write it: 40% is 40."""
        if type(self.value) not in (int, float):
            return None
        scale = 100 if "%" in LITERALS.sub("", self.code) else 1
        return float(f"{self.value * scale:.15g}")


class Worksheet(NamedTuple):
    title: str
    # The values of each row that has any, as text, by its number from 1.
    rows: dict[int, list[str]]
    # Cells with no usable value, by row number and column index, each with the reason.
    faults: dict[tuple[int, int], str]
    # By the same places, the cells that are more than text or a plain whole number.
    formatted: dict[tuple[int, int], Formatted]


def read_worksheets(path: Path, max_bytes: int = MAX_FILE_BYTES) -> list[Worksheet]:
    """Every visible sheet. A cell that is merged down several rows counts in each of them."""
    from openpyxl import load_workbook

    content = read_bytes(path, max_bytes)
    check_office_file(content, path, max_bytes * UNPACKED_RATIO)
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, not cells
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            return [_read_sheet(sheet, content, path) for sheet in sheets]
    except (LookupError, ValueError, TypeError, SyntaxError, OSError, AttributeError):
        cause = "The file is not an xlsx workbook, or is damaged."
        raise RetoldError(Problem(cause, "Save it again as .xlsx or CSV.", path)) from None


def _read_sheet(source: Any, content: bytes, path: Path) -> Worksheet:
    sheet = Worksheet(source.title, {}, {}, {})
    source.reset_dimensions()  # the stated size is often wrong
    seen = 0
    for number, cells in enumerate(source.iter_rows(), start=1):
        seen += len(cells) + 1
        if seen > MAX_CELLS:
            cause = f"The sheet '{sheet.title}' has more than the limit of {MAX_CELLS:,} cells."
            raise RetoldError(Problem(cause, "Copy the table into a new workbook.", path))
        texts = [_text(cell.value) for cell in cells]
        if any(texts):
            sheet.rows[number] = texts
            for column, cell in enumerate(cells):
                if cell.data_type == "e":
                    sheet.faults[number, column] = f"shows the error {cell.value}"
                elif texts[column] and not isinstance(cell.value, str):
                    code = cell.number_format
                    if code != "General" or type(cell.value) is not int:
                        sheet.formatted[number, column] = Formatted(cell.value, code)
    # openpyxl's fast mode tells of neither merged cells nor formulas without a value.
    with source._get_source() as stream:
        xml = stream.read()
    _fill_merged(sheet, xml)
    if FORMULA.search(xml):
        _note_uncalculated(sheet, source, content)
    return sheet


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return clean(ESCAPED.sub(lambda code: chr(int(code[1], 16)), str(value))).strip()


def _fill_merged(sheet: Worksheet, xml: bytes) -> None:
    from openpyxl.utils import column_index_from_string

    numbers = list(sheet.rows)
    for letters, first, last in MERGED.findall(xml):
        column = column_index_from_string(letters.decode()) - 1
        if value := sheet.rows.get(int(first), [])[column : column + 1]:
            start, end = bisect_right(numbers, int(first)), bisect_right(numbers, int(last))
            for number in numbers[start:end]:
                row = sheet.rows[number]
                row.extend([""] * (column + 1 - len(row)))
                row[column] = value[0]
                if formatted := sheet.formatted.get((int(first), column)):
                    sheet.formatted[number, column] = formatted


def _note_uncalculated(sheet: Worksheet, values: Any, content: bytes) -> None:
    from openpyxl import load_workbook

    formulas: Any = load_workbook(io.BytesIO(content), read_only=True)[sheet.title]
    formulas.reset_dimensions()
    for written_row, value_row in zip(formulas.iter_rows(), values.iter_rows(), strict=True):
        for written, shown in zip(written_row, value_row, strict=True):
            if written.data_type == "f" and shown.value is None and shown.data_type == "n":
                reason = "is a formula that was never calculated"
                sheet.faults[written.row, written.column - 1] = reason
