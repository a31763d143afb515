"""Documents and tables as LaTeX, to `\\input`, and references as BibTeX."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import replace

from retold.report.figures.gallery import Picture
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
from retold.report.manuscript.characters import escaped, with_stand_ins
from retold.report.references import OTHERS, Reference
from retold.report.tabular.table import Table
from retold.report.wording import printable

NEEDS = r"% Needs \usepackage{booktabs,graphicx}."
SHRINK_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
CALLOUT = re.compile(r"(Table|Figure)(s?) (\d+)(?:( to | and )(\d+))?")
SUPPLEMENTARY = "\n".join(
    rf"\setcounter{{{it}}}{{0}}\renewcommand{{\the{it}}}{{S\arabic{{{it}}}}}"
    for it in ("table", "figure")
)
# LaTeX can hold back only so many floats.
FLOATS_AT_ONCE = 6
ROWS_ON_A_PAGE = 35
WIDE_COLUMN = 30


def latex_text(text: str) -> str:
    return escaped(printable(text))


def styled(parts: Iterable[Span]) -> str:
    texts = ((escaped(text), italic) for text, italic in parts)
    return "".join(rf"\textit{{{text}}}" if italic else text for text, italic in texts)


def latex(blocks: Sequence[Block], mark: str) -> str:
    """The manuscript has tables and figures of its own, so LaTeX numbers them."""
    numbered = [it for it in blocks if isinstance(it, Numbered)]
    labels = {it.label: label_of(it.item) for it in numbered}

    def linked(found: re.Match[str]) -> str:
        numbers = [labels.get(f"{found[1]} {number}") for number in found.group(3, 5) if number]
        links = (found[4] or "").join(rf"\ref{{{label}}}" for label in numbers)
        return f"{found[1]}{found[2]}~{links}" if all(numbers) else found[0]

    texts = (block_text(block, mark) + page_end(block) for block in blocks)
    counters = [SUPPLEMENTARY] * any(it.prefix for it in numbered)
    return file_text("\n\n".join([*counters, *(CALLOUT.sub(linked, text) for text in texts)]))


def page_end(block: Block) -> str:
    full = isinstance(block, Numbered) and block.number % FLOATS_AT_ONCE == 0
    return "\n\\clearpage" * full


def file_text(source: str) -> str:
    return f"{NEEDS}\n{with_stand_ins(source)}\n"


def label_of(item: Table | Picture) -> str:
    return f"{'tab' if isinstance(item, Table) else 'fig'}:{item.name}"


def block_text(block: Block, mark: str) -> str:
    match block:
        case Heading(level, text, new_page):
            title = rf"\{'sub' * (level - 1)}section*{{{latex_text(text)}}}"
            return "\\clearpage\n" * (new_page and level > 1) + title
        case Quotation(text, title):
            lines = "\n\n".join(filter(None, map(latex_text, text.splitlines())))
            named = f"\\noindent\\textit{{{latex_text(title)}}}\n" * bool(title)
            return f"{named}\\begin{{quote}}\n{lines}\n\\end{{quote}}"
        case Gap():
            return rf"\textbf{{{latex_text(str(block))}}}"
        case Numbered(_, Table() as table):
            return floats(table, mark)
        case Numbered(_, picture) if not isinstance(picture, Table):
            image = rf"\includegraphics{{{{results/figures/{picture.name}}}.pdf}}"
            caption = rf"\caption{{{styled(spans(picture.caption))}}}\label{{{label_of(picture)}}}"
            lines_ = (r"\begin{figure}[htbp]\centering", SHRINK_TO_FIT, image + "}", caption)
            return "\n".join([*lines_, r"\end{figure}"])
        case Reference():
            return rf"{{\raggedright\hangindent=2em {styled(reference_spans(block))}\par}}"
    return styled(spans(str(block)))


def latex_table(table: Table, mark: str) -> str:
    return file_text(floats(table, mark))


def folded(title: str) -> str:
    """A long header takes several lines, since the table shrinks to fit the page."""
    lines = [
        styled(spans(it, IN_HEADER)) for it in textwrap.wrap(title, 12, break_long_words=False)
    ]
    stacked = r"\\".join(lines)
    return rf"\shortstack{{{stacked}}}" if lines[1:] else stacked


def floats(table: Table, mark: str) -> str:
    """A long table continues in further floats, under the same number."""

    def line(cells: Iterable[str]) -> str:
        return " & ".join(cells) + r" \\"

    def cell(text: str, folds: bool) -> str:
        plain = latex_text(text)
        return rf"\parbox[t]{{{width}cm}}{{\raggedright {plain}\strut}}" if folds else plain

    def body(heading: str, cells: list[str]) -> str:
        across = rf"\multicolumn{{{len(cells)}}}{{l}}{{\textit{{{latex_text(heading)}}}}} \\"
        return f"{across}\n" * bool(heading) + line(map(cell, cells, wide))

    numeric = table.numeric[table.headings :]
    texts = [*zip(*table.rows, strict=True)][table.headings :]
    wide = [
        not it and max(map(len, own)) > WIDE_COLUMN for it, own in zip(numeric, texts, strict=True)
    ]
    width = 8 if len(wide) < 4 else 4
    columns = "".join("r" if it else "l" for it in numeric)
    header = line(map(folded, table.header[table.headings :]))
    title, lines = latex_text(titled(table, mark)), []
    for start in range(0, len(table.rows), ROWS_ON_A_PAGE):
        end = start + ROWS_ON_A_PAGE
        note = styled(spans(" ".join(table.notes))) if end >= len(table.rows) else ""
        lines += [
            r"\begin{table}[htbp]\centering",
            rf"\addtocounter{{table}}{{-1}}\caption[]{{{title}, continued}}"
            if start
            else rf"\caption{{{title}}}\label{{{label_of(table)}}}",
            SHRINK_TO_FIT,
            *(rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header, r"\midrule"),
            *(body(*row) for row in spanned(replace(table, rows=table.rows[start:end]))),
            *(r"\bottomrule", r"\end{tabular}}", r"\par\smallskip\raggedright\footnotesize"),
            *([rf"\textit{{Note.}} {note}\par"] if note else []),
            r"\end{table}",
        ]
    return "\n".join(lines)


def bibtex(works: Sequence[Reference]) -> str:
    return "\n".join(map(entry, works))


def entry(work: Reference) -> str:
    names = (latex_text(it) if "," in it else f"{{{latex_text(it)}}}" for it in work.authors)
    kind, place = ("inproceedings", "booktitle") if work.in_proceedings else ("article", "journal")
    plain = {place: work.journal, "volume": work.volume, "number": work.issue}
    plain |= {"pages": work.pages, "howpublished": work.publisher, "year": work.date}
    authors = " and ".join(names).replace(f"{{{OTHERS}}}", "others")
    fields = {"author": authors, "title": f"{{{latex_text(work.title)}}}"}
    fields |= {name: latex_text(value) for name, value in plain.items()}
    fields |= {"doi": work.doi, "url": work.url}
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{kind if work.journal else 'misc'}{{{work.key},\n{lines}}}\n"
