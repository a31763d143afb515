"""Splitting the observed tables, and giving the estimated ones their declared columns."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import pandas as pd

from retold.statistics.estimate import Booleans, Row
from retold.tables.columns import Column


class Cell(NamedTuple):
    experiment: str
    model: str
    condition: str


def typed(rows: Iterable[Row] | pd.DataFrame, columns: Mapping[str, Column]) -> pd.DataFrame:
    """Exactly these columns, in their types. One that the rows lack is left missing."""
    frame = rows.reset_index(drop=True) if isinstance(rows, pd.DataFrame) else pd.DataFrame(rows)
    frame = frame.reindex(columns=list(columns))
    for name, column in columns.items():
        values = frame[name]
        if column.dtype == "category" and values.dtype != "category":
            values = values.astype("str")
        frame[name] = values.astype(column.dtype)
    return frame


def stacked(frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
    filled = [frame for frame in frames if len(frame)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame()


def split(frame: pd.DataFrame, *keys: str) -> Iterator[tuple[tuple[Any, ...], pd.DataFrame]]:
    """Groups in order of first appearance."""
    yield from frame.groupby(list(keys), observed=True, sort=False, dropna=False)


def flags(column: pd.Series) -> Booleans:
    """A missing value counts as false."""
    return column.to_numpy(dtype=bool, na_value=False)
