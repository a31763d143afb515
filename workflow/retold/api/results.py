"""Loads a study's results as data frames. docs/outputs.md describes each table."""

from os import PathLike
from pathlib import Path

import pandas as pd

from retold.errors import Problem, RetoldError, suggest
from retold.paths import TABLES
from retold.tables.catalogue import ESTIMATED, OBSERVED
from retold.tables.files import read_tables

TABLE_NAMES = (*OBSERVED, *ESTIMATED)


def load_table(name: str, directory: str | PathLike[str] = ".") -> pd.DataFrame:
    """One table of the study in `directory`, such as "effects" or "codes"."""
    if name not in TABLE_NAMES:
        raise RetoldError(Problem(f"There is no table '{name}'.", suggest(name, TABLE_NAMES)))
    return read_tables(Path(directory) / TABLES, [name])[name]


def load_results(directory: str | PathLike[str] = ".") -> dict[str, pd.DataFrame]:
    """Every table of the study in `directory`, by name."""
    return read_tables(Path(directory) / TABLES, TABLE_NAMES)
