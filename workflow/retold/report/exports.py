"""Tables for a manuscript: LaTeX, Markdown and Word."""

import re
from collections.abc import Sequence
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import docx
from docx.document import Document
from docx.enum.section import WD_ORIENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Inches, Pt

from retold.report.tabular.table import Table
from retold.report.wording import printable

LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    # After a line break, LaTeX would take these as its arguments.
    | {"[": "{[}", "]": "{]}", "*": "{*}"}
    | {"−": "$-$", "–": "--", "→": r"$\rightarrow$", "κ": r"$\kappa$", "α": r"$\alpha$"}
    | {"β": r"$\beta$", "“": "``", "”": "''"}
)
# An underscore inside a word is plain text in Markdown.
MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")
SHRINK_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
ROWS_ON_A_PAGE = 35
WIDE_COLUMN = 45
TEXT_INCHES = 9.8


def export_files(tables: Sequence[Table], methods: str, mark: str) -> dict[str, bytes]:
    """By file name. `mark` is the warning of simulated data, or blank."""
    files = {"methods.md": f"{markdown_text(methods)}\n".encode()}
    for table in tables:
        files[f"{table.name}.tex"] = latex(table, mark).encode()
        files[f"{table.name}.md"] = markdown(table, mark).encode()
    return files | {"tables.docx": word(tables, mark)}


def caption(table: Table, mark: str) -> str:
    return f"{table.title} ({mark})" if mark else table.title


def latex_text(text: str) -> str:
    return printable(text).translate(LATEX)


def column_widths(table: Table) -> list[int]:
    """In characters. A header may wrap."""
    header = [max(title.split(), key=len) for title in table.header]
    return [max(map(len, column)) for column in zip(header, *table.rows, strict=True)]


def latex(table: Table, mark: str) -> str:
    """A long table continues in further floats, under the same number."""

    def line(cells: Sequence[str]) -> str:
        return " & ".join(map(latex_text, cells)) + r" \\"

    columns = "".join(
        "r" if numeric else "p{6cm}" if width > WIDE_COLUMN else "l"
        for numeric, width in zip(table.numeric, column_widths(table), strict=True)
    )
    title, lines = latex_text(caption(table, mark)), [r"% Needs \usepackage{booktabs,graphicx}."]
    for start in range(0, len(table.rows), ROWS_ON_A_PAGE):
        end = start + ROWS_ON_A_PAGE
        notes = table.notes if end >= len(table.rows) else []
        lines += [
            r"\begin{table}[htbp]\centering",
            rf"\addtocounter{{table}}{{-1}}\caption[]{{{title}, continued}}"
            if start
            else rf"\caption{{{title}}}\label{{tab:{table.name}}}",
            SHRINK_TO_FIT,
            *(rf"\begin{{tabular}}{{{columns}}}", r"\toprule", line(table.header), r"\midrule"),
            *map(line, table.rows[start:end]),
            *(r"\bottomrule", r"\end{tabular}}", r"\par\smallskip\raggedright\footnotesize"),
            *(rf"{latex_text(note)}\par" for note in notes),
            r"\end{table}",
        ]
    return "\n".join(lines) + "\n"


def markdown_text(text: str) -> str:
    return MARKDOWN.sub(r"\\\g<0>", printable(text))


def markdown(table: Table, mark: str) -> str:
    header, *rows = ([*map(markdown_text, cells)] for cells in (table.header, *table.rows))
    rule = ["---:" if numeric else ":---" for numeric in table.numeric]
    grid = "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *rows))
    title = f"**{markdown_text(caption(table, mark))}**"
    return "\n\n".join([title, grid, *map(markdown_text, table.notes)]) + "\n"


def word(tables: Sequence[Table], mark: str) -> bytes:
    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    font = document.styles["Normal"].font
    font.name, font.size = "Times New Roman", Pt(8)
    page = document.sections[0]
    page.orientation, page.page_width, page.page_height = (
        WD_ORIENT.LANDSCAPE,
        Inches(11),
        Inches(8.5),
    )
    page.left_margin = page.right_margin = Inches(0.6)
    page.header.paragraphs[0].text = printable(mark)
    for table in tables:
        document.add_heading(printable(caption(table, mark)), level=2)
        add_grid(document, table)
        document.add_paragraph(printable(" ".join(table.notes)))
    document.save(saved := BytesIO())
    return undated(saved)


def add_grid(document: Document, table: Table) -> None:
    grid = document.add_table(0, len(table.header), style="Table Grid")
    grid.autofit = False
    columns = zip(table.header, *table.rows, strict=True)
    # Room for the longest word, and for some of the rest, which can wrap.
    widths = [
        4 + 0.75 * max(map(len, " ".join(cells).split())) + 0.25 * min(width, WIDE_COLUMN)
        for cells, width in zip(columns, column_widths(table), strict=True)
    ]
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = Inches(width * min(0.08, TEXT_INCHES / sum(widths)))
    for cells in (table.header, *table.rows):
        for cell, text, numeric in zip(grid.add_row().cells, cells, table.numeric, strict=True):
            paragraph = cell.paragraphs[0]
            words = paragraph.add_run(printable(text))
            if cells is table.header:
                words.bold = True
            if numeric:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT


def undated(archive: BytesIO) -> bytes:
    """A Word file is a zip, whose entries would otherwise carry the time of writing."""
    with ZipFile(archive) as source, ZipFile(packed := BytesIO(), "w") as target:
        for name in source.namelist():
            target.writestr(ZipInfo(name), source.read(name), ZIP_DEFLATED)
    return packed.getvalue()
