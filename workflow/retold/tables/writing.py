"""Writes tables: exact in Parquet, and safe to open in a spreadsheet as CSV."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from retold.core.files import draft_for, put_in_place
from retold.paths import TABLES
from retold.tables.catalogue import RETIRED
from retold.tables.columns import FORMULA, Tables
from retold.tables.files import joined, typed

ROWS_AT_ONCE = 8192
# Parts are held until they are this large, so most tables are written in one piece.
BYTES_HELD = 32 * 2**20


def write_tables(
    parts: Iterable[tuple[str, pd.DataFrame]], catalogue: Tables, own: Collection[str]
) -> None:
    """Writes the study's `own` tables, even those with no rows, and any other that gets rows.

    What an earlier run left of the rest of the `catalogue` is removed.
    """
    for name in {*catalogue, *RETIRED} - set(own):
        for suffix in ("parquet", "csv"):
            (TABLES / f"{name}.{suffix}").unlink(missing_ok=True)
    with ExitStack() as closing:
        writers = {}
        for name, rows in chain(parts, ((name, pd.DataFrame()) for name in own)):
            if len(rows) or (name in own and name not in writers):
                if name not in writers:
                    writers[name] = closing.enter_context(table_writer(TABLES, name))
                writers[name](typed(rows, catalogue[name]))


def write_table(frame: pd.DataFrame, folder: Path, name: str) -> None:
    with table_writer(folder, name) as write:
        write(frame)


@contextmanager
def table_writer(folder: Path, name: str) -> Iterator[Callable[[pd.DataFrame], None]]:
    """Takes a table part by part. The files appear only once they are whole."""
    paths = folder / f"{name}.parquet", folder / f"{name}.csv"
    with draft_for(paths[0]) as exact, draft_for(paths[1]) as plain:
        with ExitStack() as closing:
            writer = _Writer(exact, closing.enter_context(plain.open("wb")), closing)
            yield writer.add
            writer.flush()
        put_in_place(exact, paths[0])
        put_in_place(plain, paths[1])


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    with draft_for(path) as draft:
        with draft.open("wb") as stream:
            _append_csv(pa.Table.from_pandas(frame, preserve_index=False), stream)
        put_in_place(draft, path)


class _Writer:
    def __init__(self, exact: Path, plain: BinaryIO, closing: ExitStack) -> None:
        self._exact, self._plain, self._closing = exact, plain, closing
        self._parquet: pyarrow.parquet.ParquetWriter | None = None
        self._held: list[pd.DataFrame] = []
        self._bytes = 0

    def add(self, part: pd.DataFrame) -> None:
        if len(part) and self._bytes >= BYTES_HELD:
            self.flush()
        self._held.append(part)
        self._bytes += int(part.memory_usage().sum())

    def flush(self) -> None:
        table = pa.Table.from_pandas(joined(self._held), preserve_index=False)
        self._held, self._bytes = [], 0
        if not self._parquet:
            schema = pa.schema(map(_roomy, table.schema), table.schema.metadata)
            opened = pyarrow.parquet.ParquetWriter(self._exact, schema)
            self._parquet = self._closing.enter_context(opened)
        self._parquet.write_table(table.cast(self._parquet.schema))
        _append_csv(table, self._plain)


def _roomy(field: pa.Field) -> pa.Field:
    """A later part may have more categories than the first, which may have none."""
    if not pa.types.is_dictionary(field.type):
        return field
    return field.with_type(pa.dictionary(pa.int32(), pa.large_string()))


def _append_csv(table: pa.Table, stream: BinaryIO) -> None:
    header = _inert(pa.array(table.column_names, pa.string())).to_pylist()
    table = pa.table([_inert(column.combine_chunks()) for column in table.columns], names=header)
    options = pyarrow.csv.WriteOptions(include_header=not stream.tell(), batch_size=ROWS_AT_ONCE)
    pyarrow.csv.write_csv(table, stream, options)


def _inert(column: pa.Array) -> pa.Array:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if pa.types.is_dictionary(column.type):
        return pa.DictionaryArray.from_arrays(column.indices, _inert(column.dictionary))
    if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
        return pc.replace_substring_regex(column, FORMULA, r"'\1")
    return column
