"""Writes report.html, load.R, figures/ and exports/ into the results folder."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from retold.core.files import write_atomically
from retold.paths import LOAD_SCRIPT
from retold.report.context import InBrief, ReportContext
from retold.report.exports import export_files
from retold.report.figures.gallery import Painter, Picture, draw_figures
from retold.report.in_brief import in_brief
from retold.report.load_script import load_script
from retold.report.manuscript.blocks import Block
from retold.report.manuscript.checklist import checklist
from retold.report.manuscript.hypotheses import hypothesis_table
from retold.report.manuscript.numbering import Numbering
from retold.report.manuscript.results import results_section
from retold.report.manuscript.supplement import other_tests, supplement
from retold.report.methods import MOST_ROWS, kinds_tables, methods_section
from retold.report.page import render_page
from retold.report.run import Run
from retold.report.tabular.effects import effect_tables
from retold.report.tabular.quality import quality_tables
from retold.report.tabular.table import Table
from retold.report.tabular.tidying import for_paper, tidied
from retold.report.units import unit_table
from retold.tables.writing import write_csv


def build_report(
    tables: Mapping[str, pd.DataFrame],
    context: ReportContext,
    results: Path,
    first_run: pd.DataFrame | None = None,
    painter: Painter | None = None,
) -> InBrief:
    """`first_run` is the effects table of the study that this one replicates."""
    run = Run(tables, context, first_run)
    of_kinds = [table for kind in run.kinds for table in kind.shown_tables()]
    built = (*effect_tables(run), unit_table(run), *of_kinds, *quality_tables(run))
    shown = [relabelled(run, tidied(table)) for table in built if table.rows]
    figures = draw_figures(run, painter or Painter())
    pictures = [picture for part in figures.values() for picture in part]
    images = {f"{it.name}.{suffix}": file for it in pictures for suffix, file in it.files.items()}
    write_folder(results / "figures", images)
    for picture in pictures:
        data = pd.DataFrame(picture.data or {"value": []})
        write_csv(data, results / "figures" / f"{picture.name}.csv")
    further = (table for table in (tidied(other_tests(run)), *shown) if table.exported)
    printed = [for_paper(table) for table in (hypothesis_table(run), *further)]
    documents = manuscript(run, printed, figures)
    exported = [table for table in printed if table.rows]
    write_folder(results / "exports", export_files(documents, exported, pictures, run.simulated))
    write_atomically(results / LOAD_SCRIPT.name, load_script().encode())
    page = render_page(run, shown, figures, documents["methods"])
    write_atomically(results / "report.html", page.encode(errors="replace"))
    return in_brief(run)


def manuscript(
    run: Run, tables: Sequence[Table], figures: Mapping[str, Sequence[Picture]]
) -> dict[str, list[Block]]:
    """By file name. The first table is that of the hypotheses."""
    (tests, *others), numbering = tables, Numbering()
    chief = {it for kind in run.kinds for it in kind.results_tables}
    always = ("registered", "replication")
    beside = [
        it for it in others if it.name in always or (it.name in chief and len(it.rows) <= MOST_ROWS)
    ]
    methods = methods_section(run, numbering)
    results = results_section(run, [tests, *beside], figures, numbering)
    used = {(type(it.item), it.item.name) for it in numbering.items}
    left = [it for it in (*others, *kinds_tables(run)) if (Table, it.name) not in used]
    # The table of other tests has all that the forest adds to the results' own figure.
    drawn = (it for part, own in figures.items() if part != "forest" for it in own)
    unused = [it for it in drawn if (Picture, it.name) not in used]
    return {
        "methods": methods,
        "results": results,
        "supplement": supplement(run, [it for it in left if it.rows and it.supplementary], unused),
        "checklist": checklist(run),
    }


def relabelled(run: Run, table: Table) -> Table:
    """With the user's own labels in place of names from the config."""
    if not run.labels:
        return table
    rows = [
        [
            it if numeric else run.relabelled(it)
            for it, numeric in zip(row, table.numeric, strict=True)
        ]
        for row in table.rows
    ]
    return replace(table, rows=rows)


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
