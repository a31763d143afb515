"""What a document is made of, whatever its format."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from retold.report.figures.gallery import Picture
from retold.report.references import OTHERS, SHARED, SOFTWARE, Reference, cited_in
from retold.report.run import Run
from retold.report.tabular.table import Table
from retold.report.wording import printable

# APA style sets a statistic's Latin symbol in italics.
IN_TEXT = re.compile(
    r"(?<![^\s(])(M|SD|SE|N|n|p|t|z|F|d|h)(?= [=<>≤] |\(\d|-value| tests?\b| comes| is\b| has\b)"
)
IN_HEADER = re.compile(r"(?<![^\s(])(M|SD|SE|N|n|p|t|z|F|d|h|df)(?![^\s)])")


class Heading(NamedTuple):
    level: int
    text: str
    new_page: bool = False


class Quotation(NamedTuple):
    """Text whose line breaks matter, such as a prompt."""

    text: str
    title: str = ""
    # False for a list of the document's own.
    literal: bool = True


class Gap(NamedTuple):
    """What only the author knows. Every format marks it, so that it is not overlooked."""

    request: str

    def __str__(self) -> str:
        return f"[AUTHOR TO COMPLETE: {self.request}]"


class Numbered(NamedTuple):
    number: int
    item: Table | Picture
    # "S" in the supplement.
    prefix: str = ""

    @property
    def label(self) -> str:
        return f"{'Table' if isinstance(self.item, Table) else 'Figure'} {self.prefix}{self.number}"

    @property
    def title(self) -> str:
        if isinstance(self.item, Table):
            return self.item.title
        return self.item.caption.partition(". ")[0].rstrip(".")


# A string is a paragraph.
Block = str | Heading | Quotation | Gap | Numbered | Reference
# Words, and whether they are in italics.
Span = tuple[str, bool]


def opening(title: str, run: Run) -> list[Block]:
    return [Heading(1, title), *[f"[{run.simulated}.]"] * bool(run.simulated)]


def with_references(blocks: list[Block], run: Run) -> list[Block]:
    """Adds the list of the works that the paragraphs and the tables' notes cite."""
    works = (*SHARED, *(work for kind in run.kinds for work in kind.references))
    items = (it.item for it in blocks if isinstance(it, Numbered))
    notes = (note for it in items if isinstance(it, Table) for note in it.notes)
    cited = cited_in(" ".join([*paragraphs(blocks), *notes]), works)
    return [*blocks, Heading(1, "References", new_page=True), *cited] if cited else blocks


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
    authors = f"{', '.join(others)}, {'& ' * (last != OTHERS)}{last}" if others else last
    yield f"{authors.rstrip('.')}. ({work.date}). ", False
    if work.journal:
        yield work.title + (" " if work.title.endswith("?") else ". "), False
    if work.in_proceedings:
        yield from (("In ", False), (work.journal, True))
        yield f" (pp. {work.pages})" * bool(work.pages), False
    elif work.journal:
        yield ", ".join(filter(None, (work.journal, work.volume))), True
        yield f"({work.issue})" * bool(work.issue) + f", {work.pages}" * bool(work.pages), False
    else:
        yield work.title, True
        stop = "" if work.title.endswith("?") else "."
        software = work.publisher == SOFTWARE
        yield f" [{SOFTWARE}]" if software else f"{stop} {work.publisher}".rstrip(" ."), False
    link = f"https://doi.org/{work.doi}" if work.doi else work.url
    yield f". {link}".rstrip(), False
