"""Writes report.html, load.R, figures/ and exports/ into the results folder."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from retold.core.files import write_atomically
from retold.paths import LOAD_SCRIPT
from retold.report.context import ReportContext
from retold.report.exports import export_files
from retold.report.figures.gallery import Painter, draw_figures
from retold.report.load_script import load_script
from retold.report.manuscript.blocks import paragraphs
from retold.report.manuscript.hypotheses import hypothesis_table
from retold.report.manuscript.results import results_section
from retold.report.methods import methods_section
from retold.report.page import render_page
from retold.report.run import Run
from retold.report.tabular.effects import effect_tables
from retold.report.tabular.quality import quality_tables
from retold.report.tabular.table import Table
from retold.report.units import unit_table
from retold.tables.writing import write_csv


def build_report(
    tables: Mapping[str, pd.DataFrame],
    context: ReportContext,
    results: Path,
    first_run: pd.DataFrame | None = None,
    painter: Painter | None = None,
) -> None:
    """`first_run` is the effects table of the study that this one replicates."""
    run = Run(tables, context, first_run)
    of_kinds = [table for kind in run.kinds for table in kind.shown_tables()]
    built = (*effect_tables(run), unit_table(run), *of_kinds, *quality_tables(run))
    shown = [relabelled(run, table) for table in built if table.rows]
    figures, methods = draw_figures(run, painter or Painter()), methods_section(run)
    pictures = [picture for part in figures.values() for picture in part]
    images = {f"{it.name}.{suffix}": file for it in pictures for suffix, file in it.files.items()}
    write_folder(results / "figures", images)
    for picture in pictures:
        data = pd.DataFrame(picture.data or {"value": []})
        write_csv(data, results / "figures" / f"{picture.name}.csv")
    hypotheses = hypothesis_table(run)
    beside = [table for table in shown if table.name in ("registered", "replication")]
    documents = {
        "results": results_section(run, [hypotheses, *beside], figures),
        "methods": methods,
    }
    exported = [table for table in (hypotheses, *shown) if table.exported and table.rows]
    write_folder(results / "exports", export_files(documents, exported, pictures, run.simulated))
    write_atomically(results / LOAD_SCRIPT.name, load_script().encode())
    page = render_page(run, shown, figures, paragraphs(methods))
    write_atomically(results / "report.html", page.encode(errors="replace"))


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
