"""Reads a pilot's tables, and writes the simulated power."""

from pathlib import Path

import pandas as pd

from retold.core.files import draft_for, write_atomically
from retold.paths import TABLES
from retold.statistics.power.advice import advise
from retold.statistics.power.plot import power_figure
from retold.tables.catalogue import OBSERVED
from retold.tables.files import StoredTables
from retold.tables.writing import write_table


def read_pilot(folder: Path) -> StoredTables:
    """From a study, its results folder, or the tables folder in that."""
    places = (folder / TABLES, folder / TABLES.name, folder)
    built = (place for place in places if (place / "conditions.parquet").is_file())
    return StoredTables(next(built, places[0]), OBSERVED)


def write_power(power: pd.DataFrame, folder: Path) -> None:
    write_table(power, folder, "power")
    write_atomically(folder / "advice.txt", advise(power).encode())
    figure = power_figure(power)
    for kind in ("png", "pdf"):
        with draft_for(folder / f"power.{kind}") as draft:
            figure.savefig(draft, format=kind, dpi=150)
            draft.replace(folder / f"power.{kind}")
