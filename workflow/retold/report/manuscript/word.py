"""Documents in Word, laid out as the APA manual (7th edition) asks."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from html import escape
from io import BytesIO
from itertools import zip_longest
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import docx
from docx.document import Document
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_COLOR_INDEX
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.section import Section
from docx.shared import Emu, Inches, Pt, RGBColor
from docx.text.paragraph import Paragraph

from retold.report.manuscript.blocks import (
    IN_HEADER,
    Block,
    Gap,
    Heading,
    Numbered,
    Quotation,
    Span,
    reference_spans,
    spanned,
    spans,
    titled,
)
from retold.report.references import Reference
from retold.report.tabular.table import Table
from retold.report.wording import printable, title_case

FONT, PAGE, TWIPS = "Times New Roman", (8.5, 11), 1440
# In points: the size, and the indents of the first line and of all. Then the line spacing.
STYLES = {
    "Body": (12, 36, 0, 2),
    "Label": (12, 0, 0, 1.5),
    "Prompt": (11, 0, 36, 1),
    "Cited": (12, -36, 36, 2),
    "Note": (10, 0, 0, 1),
    "Cell": (10, 0, 0, 1),
}
FIGURE_HEIGHT = 7
PAGE_NUMBER = f'<w:fldSimple {nsdecls("w")} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'
# A line does not break at the sign of "p = .03".
SIGNS = re.compile(r" ([=<>]) ")
# A cell of numbers may break only before its interval, its SD or its unit.
NUMBER_PARTS = re.compile(r" (?=[\[(a-z])")
RAISED = "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖ"
# Text keeps its distance from a number on its left.
ALIGNED = {True: '<w:jc w:val="right"/>', False: '<w:ind w:left="80"/>'}
RULE = '<w:{} w:val="single" w:sz="6" w:color="000000"/>'
# About a letter's width in a cell, and the cell's margins, in inches.
LETTER, PADDING = 0.07, 0.18


def word(blocks: Sequence[Block], mark: str) -> bytes:
    """A manuscript's tables and figures have a page each, and a supplement's follow each other.

    The page is turned for a wide table.
    """
    document, turned = blank(mark), False
    for number, (block, following) in enumerate(zip_longest(blocks, blocks[1:])):
        fresh = isinstance(block, Heading) and block.new_page
        wide = is_wide(following if fresh else block)
        if wide != turned or (number and isinstance(block, Numbered) and not block.prefix):
            lay_out(document.add_section() if number else document.sections[0], wide)
            turned, fresh = wide, False
        match block:
            case Heading(level, text):
                heading = add_text(
                    document, f"Heading{level}", [(title_case(printable(text)), False)]
                )
                heading.paragraph_format.page_break_before = fresh or None
            case Quotation(text, title):
                if title:
                    add_text(document, "Label", [(printable(title), True)])
                lines = add_text(document, "Prompt", [])
                lines.add_run("\n".join(map(printable, text.splitlines())))
            case Gap():
                (marked,) = add_text(document, "Body", [(printable(str(block)), False)]).runs
                marked.font.highlight_color = WD_COLOR_INDEX.YELLOW
            case Numbered():
                add_numbered(document, block, mark, PAGE[turned] - 2)
            case Reference():
                add_text(document, "Cited", reference_spans(block))
            case _:
                add_text(document, "Body", spans(block))
    document.save(saved := BytesIO())
    return undated(saved)


def is_wide(block: Block | None) -> bool:
    table = block.item if isinstance(block, Numbered) else None
    return isinstance(table, Table) and sum(needed(table)[1]) > PAGE[0] - 2


def lay_out(page: Section, turned: bool) -> None:
    page.orientation = WD_ORIENT.LANDSCAPE if turned else WD_ORIENT.PORTRAIT
    page.page_width, page.page_height = Inches(PAGE[turned]), Inches(PAGE[not turned])
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Inches(1)


def blank(mark: str) -> Document:
    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    document.styles["Normal"].font.name = FONT
    for name, (size, first, left, spacing) in STYLES.items():
        style = document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style, style.font.size = document.styles["Normal"], Pt(size)
        form = style.paragraph_format
        form.first_line_indent, form.left_indent, form.line_spacing = Pt(first), Pt(left), spacing
        form.space_before = form.space_after = Pt({"Cell": 2, "Note": 6}.get(name, 0))
        form.keep_with_next = name == "Label"
        if name == "Prompt":
            form.space_before, form.space_after = Pt(0), Pt(12)
    for level in (1, 2, 3):
        style = document.styles[f"Heading {level}"]
        # The theme's font would win over one that is named beside it.
        style.element.rPr.remove(style.element.rPr.rFonts)
        style.font.size, style.font.italic = Pt(12), level == 3
        style.font.color.rgb = RGBColor(0, 0, 0)
        style.paragraph_format.space_before, style.paragraph_format.line_spacing = Pt(0), 2
    document.styles["Heading 1"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    lay_out(document.sections[0], turned=False)
    head = document.sections[0].header.paragraphs[0]
    head.text, head.alignment = f"{printable(mark)}    ".lstrip(), WD_ALIGN_PARAGRAPH.RIGHT
    head._p.append(parse_xml(PAGE_NUMBER))
    return document


def add_text(document: Document, style: str, parts: Iterable[Span]) -> Paragraph:
    paragraph = document.add_paragraph()
    # Finding a style by its name takes longer than all the rest.
    paragraph._p.style = style
    for text, italic in parts:
        paragraph.add_run(SIGNS.sub("\xa0\\1\xa0", text)).italic = italic or None
    return paragraph


def add_numbered(document: Document, block: Numbered, mark: str, width: float) -> None:
    item, label = block.item, add_text(document, "Label", [])
    label.add_run(block.label).bold = True
    label.paragraph_format.space_before = Pt(18) if block.prefix else None
    if isinstance(item, Table):
        item = with_raised_marks(replace(item, title=title_case(item.title)))
        title = add_text(document, "Label", [(printable(titled(item, mark)), True)])
        title._p.addnext(parse_xml(grid(item, width)))
        note = " ".join(item.notes)
    else:
        note = item.caption.partition(". ")[2]
        add_text(document, "Label", [(title_case(printable(block.title)), True)])
        picture = add_text(document, "Note", []).add_run()
        drawn = picture.add_picture(BytesIO(item.files["png"]), Inches(min(item.inches, width)))
        shrunk = min(1, Inches(FIGURE_HEIGHT) / drawn.height)
        drawn.width, drawn.height = Emu(int(drawn.width * shrunk)), Emu(int(drawn.height * shrunk))
    add_text(document, "Note", [("Note.", True), (" ", False), *spans(note)] if note else [])


def with_raised_marks(table: Table) -> Table:
    """APA style marks a note on a cell with a raised letter, where other formats have "[1]"."""
    marks = [found[0] for note in table.notes if (found := re.match(r"\[\d+\]", note))]
    raised = dict(zip(marks, RAISED, strict=False)) if len(marks) <= len(RAISED) else {}

    def marked(text: str) -> str:
        return re.sub(r"^\[\d+\]|\[\d+\]$", lambda it: raised.get(it[0], it[0]), text)

    rows = [[*map(marked, cells)] for cells in table.rows]
    return replace(table, rows=rows, notes=[*map(marked, table.notes)])


def needed(table: Table) -> tuple[list[float], list[float]]:
    """Each column's inches for its longest word or number, and for no line to wrap."""
    least, most = [], []
    columns = [*zip(table.numeric, table.header, *table.rows, strict=True)][table.headings :]
    for numeric, title, *cells in columns:
        parts = (NUMBER_PARTS.split(it) if numeric else it.split() for it in cells)
        unbroken = [*title.split(), *(it for own in parts for it in own)]
        least.append(PADDING + LETTER * min(max(map(len, unbroken), default=1), 24))
        most.append(max(least[-1], PADDING + LETTER * min(max(map(len, cells), default=1), 45)))
    return least, most


def column_widths(table: Table, width: float) -> list[int]:
    """In twips."""
    least, most = needed(table)
    share = max(0, min(1, (width - sum(least)) / (sum(most) - sum(least) or 1)))
    widths = [low + share * (high - low) for low, high in zip(least, most, strict=True)]
    return [round(TWIPS * it * width / sum(widths)) for it in widths]


def grid(table: Table, width: float) -> str:
    """Rules above and below the header and at the end, and no others. Cell by cell is too slow."""
    widths = column_widths(table, width)

    def row(cells: Iterable[list[Span]], header: bool = False) -> str:
        rule = f"<w:tcBorders>{RULE.format('bottom')}</w:tcBorders>" * header
        parts = (
            f'<w:tc><w:tcPr><w:tcW w:w="{twips}" w:type="dxa"/>{rule}</w:tcPr><w:p><w:pPr>'
            f'<w:pStyle w:val="Cell"/>{ALIGNED[numeric]}</w:pPr>'
            f"{''.join(map(run, cell))}</w:p></w:tc>"
            for cell, twips, numeric in zip(
                cells, widths, table.numeric[table.headings :], strict=True
            )
        )
        repeated = "<w:tblHeader/>" * header
        return f"<w:tr><w:trPr><w:cantSplit/>{repeated}</w:trPr>{''.join(parts)}</w:tr>"

    def spanner(text: str) -> str:
        return (
            f'<w:tr><w:tc><w:tcPr><w:gridSpan w:val="{len(widths)}"/>'
            '</w:tcPr><w:p><w:pPr><w:pStyle w:val="Cell"/><w:keepNext/></w:pPr>'
            f"{run((printable(text), True))}</w:p></w:tc></w:tr>"
        ) * bool(text)

    margins = "".join(f'<w:{side} w:w="60" w:type="dxa"/>' for side in ("left", "right"))
    columns = "".join(f'<w:gridCol w:w="{twips}"/>' for twips in widths)
    return (
        f'<w:tbl {nsdecls("w")}><w:tblPr><w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
        f"<w:tblBorders>{RULE.format('top')}{RULE.format('bottom')}</w:tblBorders>"
        f'<w:tblLayout w:type="fixed"/><w:tblCellMar>{margins}</w:tblCellMar></w:tblPr>'
        f"<w:tblGrid>{columns}</w:tblGrid>"
        + row((spans(title, IN_HEADER) for title in table.header[table.headings :]), header=True)
        + "".join(
            spanner(heading) + row(map(unbroken_spans, cells)) for heading, cells in spanned(table)
        )
        + "</w:tbl>"
    )


def unbroken_spans(cell: str) -> list[Span]:
    """An interval stays on one line."""
    return [(re.sub(r"(?<=\d,) (?=[−\d.]+\])", "\xa0", it), italic) for it, italic in spans(cell)]


def run(span: Span) -> str:
    text, italic = span
    style = "<w:rPr><w:i/></w:rPr>" * italic
    return f'<w:r>{style}<w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def undated(archive: BytesIO) -> bytes:
    """A Word file is a zip, whose entries would otherwise carry the time of writing."""
    with ZipFile(archive) as source, ZipFile(packed := BytesIO(), "w") as target:
        for name in source.namelist():
            packing = ZIP_STORED if name.endswith(".png") else ZIP_DEFLATED
            target.writestr(ZipInfo(name), source.read(name), packing)
    return packed.getvalue()
