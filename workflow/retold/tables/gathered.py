"""What a kind makes its own tables from."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import pandas as pd
from msgspec.structs import replace

from retold.collecting.rows import Collected, Response
from retold.core.files import read_json
from retold.study.records import Study
from retold.tables.kind_jobs import Reading

REPLIES_AT_ONCE = 10_000
# A table's name, and some of its rows.
TablePart = tuple[str, pd.DataFrame]


class Batches(Protocol):
    def __len__(self) -> int: ...

    def __getitem__(self, number: int, /) -> Collected: ...

    def __iter__(self) -> Iterator[Collected]: ...


class StoredBatches:
    """What the collecting jobs wrote. A long study's texts would not fit in memory together."""

    def __init__(
        self, paths: Sequence[Path], readings: Mapping[str, Mapping[int, Reading]] = {}
    ) -> None:
        """`readings` are by the batch's name, which is its file's."""
        self._paths = paths
        self._read = lru_cache(maxsize=2)(
            lambda path: reread(read_json(path, Collected), readings.get(path.stem, {}))
        )

    def __len__(self) -> int:
        return len(self._paths)

    def __getitem__(self, number: int, /) -> Collected:
        return self._read(self._paths[number])

    def __iter__(self) -> Iterator[Collected]:
        return map(self._read, self._paths)


def reread(batch: Collected, readings: Mapping[int, Reading]) -> Collected:
    for place, it in readings.items():
        row = batch.responses[place]
        read = {"answer": it.answer, "problem": it.problem, "options": it.options}
        batch.responses[place] = replace(row, **read, details=row.details | it.details)
    return batch


class Gathered(NamedTuple):
    study: Study
    batches: Batches
    # Without `text`. Each row's reply is number `place` in its `batch`.
    responses: pd.DataFrame
    conditions: pd.DataFrame
    # What the jobs of a kind's own rules wrote, by rule.
    results: Mapping[str, Sequence[Path]]
    # The name of each batch, in order.
    batch_names: Sequence[str] = ()
    # The table `reply_checks`: what people read in a sample of the replies.
    checks: pd.DataFrame = pd.DataFrame()

    def replies(self, rows: pd.DataFrame) -> list[Response]:
        """For these rows of `responses`."""
        found: dict[int, Response] = {}
        for number, places in rows.groupby("batch")["place"]:
            replies = self.batches[int(str(number))].responses
            found |= zip(places.index, map(replies.__getitem__, places.tolist()), strict=True)
        return [found[row] for row in rows.index]

    def with_texts(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows.assign(text=[reply.text for reply in self.replies(rows)])


def few_at_a_time(rows: pd.DataFrame) -> Iterator[pd.DataFrame]:
    return (rows.iloc[at : at + REPLIES_AT_ONCE] for at in range(0, len(rows), REPLIES_AT_ONCE))


class TablesStage(Protocol):
    """A kind's `tables` module."""

    def observe(self, experiments: Mapping[str, Any], gathered: Gathered) -> Iterator[TablePart]:
        """Its own tables, and under `exclusions` what else was planned and is missing.

        A long table is given in several parts, in the order of its rows.
        """
        ...
