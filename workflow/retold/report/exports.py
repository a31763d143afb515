"""The files of results/exports/."""

from collections.abc import Mapping, Sequence

from retold.report.figures.gallery import Picture
from retold.report.manuscript.blocks import Block, Heading, Numbered
from retold.report.manuscript.latex import bibtex, latex, latex_table
from retold.report.manuscript.markdown import markdown, markdown_table
from retold.report.manuscript.word import word
from retold.report.references import Reference
from retold.report.tabular.table import Table


def export_files(
    documents: Mapping[str, Sequence[Block]],
    tables: Sequence[Table],
    pictures: Sequence[Picture],
    mark: str,
) -> dict[str, bytes]:
    """By file name. `mark` is the warning of simulated data, or blank."""
    captions: list[Block] = [Heading(1, "Figure captions"), *([f"[{mark}.]"] if mark else [])]
    captions += [part for it in pictures for part in (Heading(2, f"figures/{it.name}"), it.caption)]
    cited = [it for blocks in documents.values() for it in blocks if isinstance(it, Reference)]
    texts = {
        "captions.md": markdown(captions, mark),
        "references.bib": bibtex([*dict.fromkeys(cited)]),
    }
    for table in tables:
        texts[f"{table.name}.tex"] = latex_table(table, mark)
        texts[f"{table.name}.md"] = markdown_table(table, mark)
    numbered = [Numbered(number, table) for number, table in enumerate(tables, 1)]
    files = {"tables.docx": word(numbered, mark)}
    for name, blocks in documents.items():
        texts |= {f"{name}.md": markdown(blocks, mark), f"{name}.tex": latex(blocks, mark)}
        files[f"{name}.docx"] = word(blocks, mark)
    return files | {name: text.encode() for name, text in texts.items()}
