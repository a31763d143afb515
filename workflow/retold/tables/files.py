"""Tables in their declared types, and reading them from disk, whole or in parts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from retold.errors import Problem, RetoldError
from retold.tables.catalogue import ESTIMATED, OBSERVED
from retold.tables.columns import Column, WithFactors


def typed(frame: pd.DataFrame, columns: Mapping[str, Column]) -> pd.DataFrame:
    """Exactly these columns and types, with sorted categories, however the rows were made."""
    if isinstance(columns, WithFactors):
        factors = (str(it) for it in frame if it not in columns)
        columns = {**columns, **dict.fromkeys(factors, Column("category", "A factor's level"))}
    frame = frame.reindex(columns=list(columns)).reset_index(drop=True)
    return pd.DataFrame(
        {
            name: _as_category(values)
            if column.dtype == "category"
            else values.astype(column.dtype)
            for (name, values), column in zip(frame.items(), columns.values(), strict=True)
        },
        copy=False,
    )


def _as_category(values: pd.Series) -> pd.Categorical:
    """By the codes alone, so that millions of rows never become strings."""
    given = pd.Categorical(values)
    used = np.zeros(len(given.categories) + 1, dtype=bool)
    used[given.codes] = True
    names = given.categories.astype("str")
    kept = names[used[:-1]].sort_values()
    codes = np.append(kept.get_indexer(names), -1).astype(given.codes.dtype)[given.codes]
    return pd.Categorical.from_codes(codes, kept, validate=False)


def joined(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Concatenates without losing categories, which pandas drops unless they are equal."""
    first, *others = parts
    parts = [part for part in (first, *others) if len(part)] or [first]
    if len(parts) == 1:
        return parts[0].reset_index(drop=True)
    for name in parts[0].select_dtypes("category"):
        names = [part[name].cat.categories for part in parts]
        every = names[0].append(names[1:]).unique().sort_values()
        parts = [part.assign(**{str(name): part[name].cat.set_categories(every)}) for part in parts]
    return pd.concat(parts, ignore_index=True)


class StoredTables(Mapping[str, pd.DataFrame]):
    """A study's tables, each read when it is first asked for. One that it lacks has no rows."""

    def __init__(self, folder: Path, names: Iterable[str]) -> None:
        self._folder, self._names = folder, tuple(names)
        self._read: dict[str, pd.DataFrame] = {}

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._names:
            raise KeyError(name)
        if name not in self._read and self._is_lacking(name):
            self._read[name] = typed(pd.DataFrame(), (OBSERVED | ESTIMATED)[name])
        elif name not in self._read:
            with self._opened(name) as file:
                self._read[name] = _frame(file.read())
        return self._read[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def parts(self, name: str, columns: Sequence[str]) -> Iterator[pd.DataFrame]:
        if self._is_lacking(name):
            yield self[name][list(columns)]
            return
        with self._opened(name) as file:
            start = 0
            for groups in [[number] for number in range(file.num_row_groups)] or [[]]:
                part = _frame(file.read_row_groups(groups, list(columns)))
                yield part.set_axis(pd.RangeIndex(start, start := start + len(part)))

    def _is_lacking(self, name: str) -> bool:
        """Whether the rule that would have written it has run, and left it out."""
        always = "conditions" if name in OBSERVED else "effects" if name in ESTIMATED else name
        written = [(self._folder / f"{it}.parquet").exists() for it in (always, name)]
        return written == [True, False]

    @contextmanager
    def _opened(self, name: str) -> Iterator[pyarrow.parquet.ParquetFile]:
        path = self._folder / f"{name}.parquet"
        try:
            with pyarrow.parquet.ParquetFile(path) as file:
                yield file
        except FileNotFoundError:
            raise RetoldError(
                Problem("This table is not built yet.", "Run `retold run tables`.", path)
            ) from None
        except (OSError, pa.ArrowException):
            fix = "Delete it, and run `retold run tables`."
            raise RetoldError(Problem("This table is damaged.", fix, path)) from None


def stored_names(folder: Path) -> list[str]:
    """The tables that a study has, in the catalogue's order."""
    return [name for name in OBSERVED | ESTIMATED if (folder / f"{name}.parquet").exists()]


def read_tables(folder: Path, names: Iterable[str]) -> dict[str, pd.DataFrame]:
    return dict(StoredTables(folder, names))


def in_parts(
    tables: Mapping[str, pd.DataFrame], name: str, columns: Sequence[str]
) -> Iterator[pd.DataFrame]:
    """For a table that may not fit in memory. The index is each row's number in the whole."""
    if isinstance(tables, StoredTables):
        return tables.parts(name, columns)
    return iter([tables[name][list(columns)].reset_index(drop=True)])


def _frame(table: pa.Table) -> pd.DataFrame:
    """A table that was written in parts has its categories in the order of their first use."""
    frame: pd.DataFrame = table.to_pandas()
    for name, values in frame.select_dtypes("category").items():
        if values.cat.categories.empty or not values.cat.categories.is_monotonic_increasing:
            frame[name] = _as_category(values)
    return frame
