"""The rows of a CSV or TSV file."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from retold.errors import Problem, RetoldError
from retold.reading.limits import MAX_DATA_BYTES

DELIMITERS = ",;\t|"
SEPARATOR_LINE = re.compile(r'\A"?sep=(.)"?[,;\t]*$', re.IGNORECASE | re.MULTILINE)
QUOTING = 'Put the whole cell in double quotes, and write a quote inside it twice ("").'


def possible_delimiters(text: str) -> str:
    stated = SEPARATOR_LINE.match(text)
    return stated[1] if stated and stated[1] in DELIMITERS else DELIMITERS


def split_rows(
    text: str, delimiter: str, path: Path, strict_after: int | None = None
) -> Iterator[tuple[int, list[str]]]:
    """Each row that has any text, with its first line.

    With `strict_after`, rows start after that line, and a stray quote is refused.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DATA_BYTES))
    stream = io.StringIO(_without_spaces_after_quotes(text, delimiter))
    skipped = strict_after or 0
    for _ in range(skipped):
        stream.readline()
    strict = strict_after is not None
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = skipped + 1
    try:
        for cells in reader:
            if any(stripped := [cell.strip() for cell in cells]):
                yield line, stripped
            line = skipped + reader.line_num + 1
    except csv.Error:
        cause = "A quote in this row is never closed, or has more text after it."
        raise RetoldError(Problem(cause, QUOTING, path, line)) from None


def _without_spaces_after_quotes(text: str, delimiter: str) -> str:
    """The csv module skips spaces before a quoted cell, but not after one."""
    end = re.escape(delimiter) + r"\n"
    if not re.search(rf'" ++(?![^{end}])', text):
        return text
    cell = rf'( *+"(?:[^"]++|"")*+") *+(?![^{end}])|[^{end}]+'
    return re.sub(cell, lambda found: found[1] or found[0], text)
