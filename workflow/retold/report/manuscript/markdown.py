"""Documents and tables as Markdown."""

import re
from collections.abc import Iterable

from retold.report.manuscript.blocks import (
    IN_HEADER,
    Block,
    Gap,
    Heading,
    Numbered,
    Quotation,
    Span,
    reference_spans,
    spans,
    titled,
)
from retold.report.references import Reference
from retold.report.tabular.table import Table
from retold.report.wording import printable

# An underscore inside a word is plain text, and so are the signs of "p < .001" and "[1.0, 2.0]".
SPECIAL = re.compile(
    r"[\\`*$]|[&~](?! )|(?<! )~|<(?! )|(?<! )>|\](?=[(:\[])|(?<![^\W_])_|_(?![^\W_])"
)
OPENS_A_BLOCK = re.compile(r"^(\d*)([#+=-]|(?<=\d)[.)](?= ))")


def escaped(text: str) -> str:
    return SPECIAL.sub(r"\\\g<0>", text)


def styled(parts: Iterable[Span]) -> str:
    return "".join(f"*{escaped(text)}*" if italic else escaped(text) for text, italic in parts)


def markdown(blocks: Iterable[Block], mark: str) -> str:
    return "\n\n".join(block_text(block, mark) for block in blocks) + "\n"


def block_text(block: Block, mark: str) -> str:
    match block:
        case Heading(level, text):
            return f"{'#' * level} {styled(spans(text))}"
        case Quotation(text, _, False):
            return "\n".join(f"- {styled(spans(line))}" for line in text.splitlines())
        case Quotation(text, title):
            lines = "\n".join(f"    {printable(line)}".rstrip() for line in text.splitlines())
            return f"*{escaped(printable(title))}*\n\n{lines}" if title else lines
        case Gap():
            return f"**{escaped(printable(str(block)))}**"
        case Numbered(_, Table() as table):
            return f"**{block.label}**\n\n{markdown_table(table, mark).rstrip()}"
        case Numbered(_, picture) if not isinstance(picture, Table):
            image = f"![{block.label}](../figures/{picture.name}.png)"
            return f"**{block.label}**\n\n{image}\n\n{styled(spans(picture.caption))}"
        case Reference():
            return styled(reference_spans(block))
    return OPENS_A_BLOCK.sub(r"\1\\\2", styled(spans(str(block))))


def markdown_table(table: Table, mark: str) -> str:
    header = [styled(spans(title, IN_HEADER)) for title in table.header]
    rule = ["---:" if numeric else ":---" for numeric in table.numeric]
    rows = ([escaped(printable(cell)) for cell in cells] for cells in table.rows)
    lines = ((cell.replace("|", r"\|") for cell in cells) for cells in (header, rule, *rows))
    grid = "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
    notes = [f"*Note.* {styled(spans(' '.join(table.notes)))}"] if table.notes else []
    return "\n\n".join([f"*{escaped(printable(titled(table, mark)))}*", grid, *notes]) + "\n"
