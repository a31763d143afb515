"""Splitting and joining data frames."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from retold.study.records import DEFAULT_CONDITION
from retold.tables.columns import TableRow


class Cell(NamedTuple):
    experiment: str
    model: str
    condition: str

    @property
    def label(self) -> str:
        crossed = self.condition != DEFAULT_CONDITION
        return f"{self.model}, {self.condition}" if crossed else self.model


def stacked(frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
    filled = [frame for frame in frames if len(frame)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame()


def split(frame: pd.DataFrame, *keys: str) -> Iterator[tuple[tuple[Any, ...], pd.DataFrame]]:
    """Groups in order of first appearance."""
    yield from frame.groupby(list(keys), observed=True, sort=False, dropna=False)


def records(frame: pd.DataFrame) -> list[TableRow]:
    return cast(list[TableRow], frame.to_dict("records"))


def flags(column: pd.Series) -> NDArray[np.bool_]:
    """A missing value counts as false."""
    return column.to_numpy(dtype=bool, na_value=False)
