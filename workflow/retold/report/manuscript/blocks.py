"""What a document is made of, whatever its format."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from retold.report.figures.gallery import Picture
from retold.report.references import SHARED, SOFTWARE, Reference, cited_in
from retold.report.run import Run
from retold.report.tabular.table import Table
from retold.report.wording import printable

# APA style sets a statistic's Latin symbol in italics.
IN_TEXT = re.compile(r"(?<![^\s(])(M|SD|SE|N|n|p|t|z|F)(?= [=<>≤] |\(\d|-value| test\b| comes)")
IN_HEADER = re.compile(r"(?<![^\s(])(M|SD|SE|N|n|p|t|z|F|df)(?![^\s)])")


class Heading(NamedTuple):
    level: int
    text: str


class Quotation(NamedTuple):
    """Text whose line breaks matter, such as a prompt."""

    text: str


class Numbered(NamedTuple):
    number: int
    item: Table | Picture


# A string is a paragraph.
Block = str | Heading | Quotation | Numbered | Reference
# Words, and whether they are in italics.
Span = tuple[str, bool]


def with_references(blocks: list[Block], run: Run) -> list[Block]:
    """Adds the list of the works that the paragraphs cite."""
    works = (*SHARED, *(work for kind in run.kinds for work in kind.references))
    cited = cited_in(" ".join(paragraphs(blocks)), works)
    return [*blocks, Heading(1, "References"), *cited] if cited else blocks


def paragraphs(blocks: list[Block]) -> list[str]:
    return [block for block in blocks if isinstance(block, str)]


def spanned(table: Table) -> Iterator[tuple[str, list[str]]]:
    """Each row without its heading columns, and the heading that opens above it, if one does."""
    last: list[str] = []
    for row in table.rows:
        heading, cells = row[: table.headings], row[table.headings :]
        yield " · ".join(heading) * (heading != last), cells
        last = heading


def spans(text: str, symbols: re.Pattern[str] = IN_TEXT) -> list[Span]:
    parts = symbols.split(printable(text))
    return [(part, number % 2 == 1) for number, part in enumerate(parts) if part]


def titled(table: Table, mark: str) -> str:
    return f"{table.title} [{mark}]" if mark and not table.real else table.title


def reference_spans(work: Reference) -> Iterator[Span]:
    *others, last = work.authors
    authors = f"{', '.join(others)}, & {last}" if others else last
    yield f"{authors.rstrip('.')}. ({work.date}). ", False
    if work.journal:
        yield work.title + (" " if work.title.endswith("?") else ". "), False
        yield ", ".join(filter(None, (work.journal, work.volume))), True
        yield f"({work.issue})" * bool(work.issue) + f", {work.pages}" * bool(work.pages), False
    else:
        yield work.title, True
        stop = "" if work.title.endswith("?") else "."
        software = work.publisher == SOFTWARE
        yield f" [{SOFTWARE}]" if software else f"{stop} {work.publisher}".rstrip(" ."), False
    link = f"https://doi.org/{work.doi}" if work.doi else work.url
    yield f". {link}".rstrip(), False
