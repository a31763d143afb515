"""A study's power, from its folder and any pilot's to the files that hold it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from retold.core.files import draft_for, write_atomically
from retold.paths import TABLES
from retold.statistics.power.advice import advise, decisions_by_experiment, statements
from retold.statistics.power.plot import power_figure
from retold.statistics.power.simulate import simulate_power
from retold.statistics.power.statement import FOLDER, keep_statements
from retold.study.load import load_study
from retold.tables.catalogue import OBSERVED
from retold.tables.files import StoredTables
from retold.tables.writing import write_table


def read_pilot(folder: Path) -> StoredTables:
    """From a study, its results folder, or the tables folder in that."""
    places = (folder / TABLES, folder / TABLES.name, folder)
    built = (place for place in places if (place / "conditions.parquet").is_file())
    return StoredTables(next(built, places[0]), OBSERVED)


@dataclass(frozen=True)
class Power:
    # A row for each design that was simulated. docs/power.md describes it.
    table: pd.DataFrame
    advice: str
    # What the study needs of people, in all. None if no automatic coder is to be checked.
    decisions: int | None
    # Where the table, the plot and the advice were written.
    folder: Path


def study_power(
    directory: Path,
    config_files: Sequence[Path] = (),
    experiment: str | None = None,
    effect: float | None = None,
    pilot: Path | None = None,
    runs: int | None = None,
) -> Power:
    """Simulates the study's power, writes it out, and keeps it for the lock. Calls no model."""
    study = load_study(directory, config_files).study
    table = simulate_power(study, experiment, effect, read_pilot(pilot) if pilot else None, runs)
    write_power(table, directory / FOLDER)
    needed = decisions_by_experiment(table)
    keep_statements(directory, study, statements(table), needed)
    return Power(table, advise(table), max(needed.values(), default=None), directory / FOLDER)


def write_power(power: pd.DataFrame, folder: Path) -> None:
    write_table(power, folder, "power")
    write_atomically(folder / "advice.txt", advise(power).encode())
    figure = power_figure(power)
    for kind in ("png", "pdf"):
        with draft_for(folder / f"power.{kind}") as draft:
            figure.savefig(draft, format=kind, dpi=150)
            draft.replace(folder / f"power.{kind}")
