"""Compares stored tables with rebuilt ones."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from retold.errors import Problem
from retold.paths import TABLES
from retold.statistics.estimate import Booleans, Floats

EXACT = 1e-9
# Optimisers stop at slightly different points on different processors.
FITTED = 1e-3
ROW_IDENTITY = ("experiment", "contrast", "model", "condition", "coder", "method")


class Findings(NamedTuple):
    """What a check showed to be right, and what it could show neither right nor wrong."""

    confirmed: list[str]
    unconfirmed: list[str]


def table_problems(stored: Path, rebuilt: Path, same_engine: bool) -> list[Problem]:
    problems = [
        Problem("This table is missing.", file=TABLES / path.name)
        for path in sorted(rebuilt.glob("[!.]*"))
        if not (stored / path.name).exists()
    ]
    for path in sorted(stored.glob("[!.]*")):
        twin = rebuilt / path.name
        if twin.is_file() and twin.read_bytes() == path.read_bytes():
            continue
        try:
            difference = table_difference(read_table(path), read_table(twin), same_engine)
        except (OSError, ValueError, pa.ArrowException):
            difference = "it cannot be read, or is not one of retold's tables"
        if difference:
            cause = f"This table is not what the stored replies give: {difference}."
            problems.append(Problem(cause, file=TABLES / path.name))
    return problems


def read_table(path: Path) -> pd.DataFrame:
    if path.suffix == ".parquet":
        return pd.read_parquet(path)
    return pd.read_csv(path, keep_default_na=False, na_values=[""], low_memory=False)


def is_fitted(effects: pd.DataFrame) -> pd.Series:
    return effects["engine"] != "scipy"


def table_difference(stored: pd.DataFrame, rebuilt: pd.DataFrame, same_engine: bool) -> str:
    """The first difference in the stored columns; blank if there is none."""
    if missing := [name for name in stored if name not in rebuilt]:
        return f"the column {missing[0]} is not rebuilt"
    if not {*ROW_IDENTITY, "engine"} <= set(stored.columns):
        return _first_mismatch(stored, rebuilt, EXACT)
    fitted = [is_fitted(table) for table in (stored, rebuilt)]
    if difference := _first_mismatch(stored[~fitted[0]], rebuilt[~fitted[1]], EXACT):
        return difference
    stored, rebuilt = stored[fitted[0]], rebuilt[fitted[1]]
    if same_engine:
        return _first_mismatch(stored.drop(columns="note"), rebuilt, FITTED)
    # Without lme4, only the estimates of the paper's model can be checked.
    stored, rebuilt = (table[table["method"] == "paper"] for table in (stored, rebuilt))
    both = (
        (rebuilt["status"] != "skipped").to_numpy() if len(stored) == len(rebuilt) else slice(None)
    )
    return _first_mismatch(stored[[*ROW_IDENTITY, "estimate"]][both], rebuilt[both], FITTED, FITTED)


def equal_values(
    old: pd.Series, new: pd.Series, relative: float | Floats = EXACT, absolute: float = 1e-12
) -> Booleans:
    if old.dtype.kind in "if" and new.dtype.kind in "if":
        before, now = (column.to_numpy(float, na_value=np.nan) for column in (old, new))
        return np.isclose(before, now, relative, absolute, equal_nan=True)
    words = [column.astype("str").fillna("").to_numpy() for column in (old, new)]
    return np.asarray(words[0] == words[1])


def _first_mismatch(
    stored: pd.DataFrame, rebuilt: pd.DataFrame, relative: float, absolute: float = 1e-12
) -> str:
    if len(stored) != len(rebuilt):
        return f"it has {len(stored)} rows where they give {len(rebuilt)}"
    for name in stored:
        old, new = stored[name], rebuilt[name]
        equal = equal_values(old, new, relative, absolute)
        if not equal.all():
            at = int(equal.argmin())
            shown = [str(column.iloc[at])[:60] for column in (old, new)]
            return (
                f"row {stored.index[at] + 1} has {name} {shown[0]!r} where they give {shown[1]!r}"
            )
    return ""
