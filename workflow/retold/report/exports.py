"""Tables for a manuscript: LaTeX, Markdown and Word."""

import re
from collections.abc import Sequence
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import docx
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
    | {"“": "``", "”": "''"}
)
# An underscore inside a word is plain text in Markdown.
MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")
ROWS_ON_A_PAGE = 35
WIDE_COLUMN = 45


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


def latex(table: Table, mark: str) -> str:
    def line(cells: Sequence[str]) -> str:
        return " & ".join(map(latex_text, cells)) + r" \\"

    widths = [max(map(len, column)) for column in zip(table.header, *table.rows, strict=True)]
    columns = "".join(
        "r" if numeric else "p{5cm}" if width > WIDE_COLUMN else "l"
        for numeric, width in zip(table.numeric, widths, strict=True)
    )
    title = rf"\caption{{{latex_text(caption(table, mark))}}}\label{{tab:{table.name}}}"
    head, body = [r"\toprule", line(table.header), r"\midrule"], [*map(line, table.rows)]
    notes = [rf"\par\noindent{{\footnotesize {latex_text(note)}}}" for note in table.notes]
    if len(table.rows) > ROWS_ON_A_PAGE:
        lines = [
            r"% Needs \usepackage{booktabs,longtable}, and may need a landscape page.",
            rf"{{\scriptsize\setlength{{\tabcolsep}}{{3pt}}\begin{{longtable}}{{{columns}}}",
            *(title + r" \\", *head, r"\endfirsthead", *head, r"\endhead", *body, r"\bottomrule"),
            *(r"\end{longtable}}", *notes),
        ]
    else:
        lines = [
            r"% Needs \usepackage{booktabs,adjustbox}.",
            *(r"\begin{table}[htbp]", title, r"\begin{adjustbox}{max width=\linewidth}"),
            *(rf"\begin{{tabular}}{{{columns}}}", *head, *body, r"\bottomrule", r"\end{tabular}"),
            *(r"\end{adjustbox}", r"\smallskip", *notes, r"\end{table}"),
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
    document.styles["Normal"].font.size = Pt(8)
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
        grid = document.add_table(0, len(table.header), style="Light List")
        grid._tbl.tblPr.xpath("w:tblLook")[0].set(f"{{{grid._tbl.nsmap['w']}}}firstColumn", "0")
        for cells in (table.header, *table.rows):
            for cell, text, numeric in zip(grid.add_row().cells, cells, table.numeric, strict=True):
                paragraph = cell.paragraphs[0]
                paragraph.add_run()._r.add_t(printable(text))
                if numeric:
                    paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
        document.add_paragraph(printable(" ".join(table.notes)))
    document.save(saved := BytesIO())
    return undated(saved)


def undated(archive: BytesIO) -> bytes:
    """A Word file is a zip, whose entries would otherwise carry the time of writing."""
    with ZipFile(archive) as source, ZipFile(packed := BytesIO(), "w") as target:
        for name in source.namelist():
            target.writestr(ZipInfo(name), source.read(name), ZIP_DEFLATED)
    return packed.getvalue()
