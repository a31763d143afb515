"""Fits and tests everything in one job, since starting R takes longer than most fits."""

from pathlib import Path

import pandas as pd

from retold.core.files import read_json, write_atomically
from retold.errors import suggest
from retold.paths import DICTIONARY, REFIT_SCRIPT, TABLES
from retold.registration.journal import note
from retold.registration.lock_file import read_ledger
from retold.registration.records import RegisteredPlan
from retold.registration.registered_results import with_registered
from retold.registration.top_ups import held_to_plan
from retold.statistics.analysis import analyse, inputs_of
from retold.statistics.frames import stacked
from retold.statistics.plan import AnalysisPlan
from retold.statistics.refit import refit_script
from retold.tables.catalogue import ESTIMATED, OBSERVED
from retold.tables.files import StoredTables, stored_names
from retold.tables.writing import write_csv, write_tables


def run(
    study_slice: Path,
    table_names: list[str],
    registered: Path | None = None,
    recomputed: Path | None = None,
) -> None:
    plan = read_json(study_slice, AnalysisPlan)
    observed = StoredTables(TABLES, inputs_of(plan) | {"coders"})
    coders, primary = set(observed["coders"]["coder"]), plan.analysis.primary_coder
    if primary and primary not in coders:
        print(
            f"warning: the primary coder '{primary}' has no codes yet, so another decides.",
            suggest(primary, coders),
        )
    tables = analyse(observed, plan)
    tables |= held_to_plan(tables["effects"], observed, plan, Path())
    if registered:
        # Its planned results sort first, and so come before their exploratory twins.
        paths = sorted(recomputed.glob("*.parquet"), reverse=True) if recomputed else []
        as_planned = stacked(map(pd.read_parquet, paths))
        tables |= with_registered(tables, as_planned, read_json(registered, RegisteredPlan))
    write_tables(tables.items(), ESTIMATED, table_names)
    if ledger := read_ledger(Path()):
        note(Path(), ledger, scores=True, results=True)
    write_atomically(REFIT_SCRIPT, refit_script(plan).encode())
    entries = [
        (table, name, *column)
        for table in stored_names(TABLES)
        for name, column in (OBSERVED | ESTIMATED)[table].items()
    ]
    write_csv(pd.DataFrame(entries, columns=["table", "column", "type", "meaning"]), DICTIONARY)
