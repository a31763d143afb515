"""Draws the figures, and writes the report."""

from pathlib import Path

import pandas as pd
from msgspec.structs import replace

from retold.core.files import file_digest, read_json, readable_json, write_atomically
from retold.paths import (
    CALLS_MADE,
    FIRST_RUN_EFFECTS,
    IN_BRIEF,
    PAINTED,
    PROVENANCE,
    RESULTS,
    TABLES,
)
from retold.registration.registered_results import as_found
from retold.report.build import build_report
from retold.report.context import ReportContext
from retold.report.figures.gallery import Painter
from retold.tables.calls_made import CallsMade
from retold.tables.catalogue import ESTIMATED, OBSERVED
from retold.tables.files import StoredTables


def run(study_slice: Path) -> None:
    made, context = read_json(CALLS_MADE, CallsMade), read_json(study_slice, ReportContext)
    context = replace(context, first_reply=made.first, last_reply=made.last, sent=made.sent)
    tables = StoredTables(TABLES, OBSERVED | ESTIMATED)
    if context.registration:
        context = replace(context, registration=as_found(context.registration, tables["effects"]))
    first_run = pd.read_parquet(FIRST_RUN_EFFECTS) if FIRST_RUN_EFFECTS.exists() else None
    painter = Painter(PAINTED)
    in_brief = build_report(tables, context, RESULTS, first_run, painter)
    write_atomically(IN_BRIEF, readable_json(in_brief))
    painter.forget_unused()
    digests = {path.name: file_digest(path) for path in sorted(TABLES.glob("[!.]*"))}
    write_atomically(PROVENANCE, readable_json(replace(context, table_digests=digests)))
