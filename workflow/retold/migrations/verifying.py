"""What can be confirmed of tables that another release of retold stored.

A value that differs from today's may come from that release's methods, or from an edit. So it is
called unconfirmed. Only what no release could have written is called wrong.
"""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from msgspec.structs import replace

from retold.calls.reading import read_anew
from retold.calls.store import Store
from retold.errors import Problem
from retold.paths import JOURNAL, RESPONSES, TABLES
from retold.registration.journal import confirmatory_results, read_journal
from retold.replication.comparison import (
    EXACT,
    FITTED,
    ROW_IDENTITY,
    Findings,
    equal_values,
    is_fitted,
    read_table,
    table_difference,
)
from retold.statistics.frames import records
from retold.tables.catalogue import RETIRED
from retold.tables.columns import TableRow

# Sentences, which any release may word anew.
WORDING = {"note", "caution", "would_settle", "scope", "problem", "warning", "reason"}
RESULT = ["estimate", "p", "p_holm", "conclusion"]
SUFFIXES = ("parquet", "csv")
SHOWN = 20


def contradictions(folder: Path) -> Iterator[Problem]:
    """Where the stored files disagree with each other. This needs no rebuilt table."""
    exact, plain = (read_table(folder / TABLES / f"effects.{it}") for it in SUFFIXES)
    if cause := table_difference(exact[RESULT], plain[RESULT], True):
        yield Problem(f"This is not effects.parquet: {cause}.", file=TABLES / "effects.csv")
    if (journal := read_journal(folder)).lines:
        for result in {*confirmatory_results(folder)} - {
            replace(it, release="") for it in journal.results
        }:
            cause = f"The result of {'/'.join(result.place)} is not one that {JOURNAL} noted."
            yield Problem(cause, file=TABLES / "effects.csv")
    store = Store(folder / RESPONSES)
    for name in (TABLES / f"responses.{it}" for it in SUFFIXES):
        # A reply such as "4" must stay text.
        is_plain = name.suffix == ".csv"
        replies = pd.read_csv(folder / name, dtype=str) if is_plain else read_table(folder / name)
        for row, key, text in replies[["key", "text"]].dropna().itertuples():
            if not _is_stored(text, key, store):
                yield Problem(f"Row {row + 1} is not the stored reply.", file=name)
                break


def _is_stored(text: str, key: str, store: Store) -> bool:
    """A release may have left out reasoning, or put an apostrophe before a formula in the CSV."""
    if (call := store.get(key) if key.isalnum() else None) is None:
        return False
    own, *readings = (
        re.sub(r"\W", "", it) for it in (text, call.reply.text, read_anew(call).reply.text)
    )
    return any(own in reading for reading in readings)


def compare_versions(stored: Path, rebuilt: Path) -> Findings:
    """Sets each stored table, in both its formats, against the one that was rebuilt."""
    found, same = Findings([], []), []
    for name in sorted({path.stem for path in stored.glob("[!.]*")} - {"effects", *RETIRED}):
        paths = sorted(stored.glob(f"{name}.*"))
        if difference := next(filter(None, (_difference(it, rebuilt) for it in paths)), ""):
            found.unconfirmed.append(f"The table {name}: {difference}.")
        elif len(read_table(paths[0])):
            same.append(name)
    for name in (it for it in RETIRED if (stored / f"{it}.parquet").exists()):
        if len(read_table(stored / f"{name}.parquet")):
            found.unconfirmed.append(f"The table {name}, which this version no longer writes.")
    if same:
        found.confirmed.append(f"The replies give these tables: {', '.join(same)}.")
    exact, plain = (
        _compare_effects(
            read_table(stored / f"effects.{it}"), read_table(rebuilt / f"effects.{it}")
        )
        for it in SUFFIXES
    )
    effects = exact if exact.unconfirmed else plain
    return Findings(found.confirmed + effects.confirmed, effects.unconfirmed + found.unconfirmed)


def _difference(path: Path, rebuilt: Path) -> str:
    old = read_table(path)
    new = read_table(rebuilt / path.name) if (rebuilt / path.name).is_file() else old.head(0)
    columns = _compared(old)
    new = new.reindex(columns=columns)
    before, now = _row_counts(old[columns]), _row_counts(new)
    if len(old) != len(new):
        alike = (before & now).total()
        return f"{alike:,} of its {len(old):,} rows are among this version's {len(new):,}"
    differing = [name for name in columns if not equal_values(old[name], new[name]).all()]
    in_other_order = before == now
    return f"the columns {', '.join(differing)}" if differing and not in_other_order else ""


def _compare_effects(old: pd.DataFrame, new: pd.DataFrame) -> Findings:
    columns = [name for name in _compared(old) if name not in ROW_IDENTITY]
    new = new.reindex(columns=list(dict.fromkeys([*new, *columns])))
    both = old.merge(new, "left", on=list(ROW_IDENTITY), suffixes=("", "_now"))
    tolerance = np.where(is_fitted(both), FITTED, EXACT)
    equal = pd.DataFrame(
        {name: equal_values(both[name], both[f"{name}_now"], tolerance) for name in columns}
    )
    today = {_test_name(row): row for row in records(new) if row["primary"]}
    found, deciding = Findings([], []), both["primary"].to_numpy(bool)
    for row, agrees in zip(records(both[deciding]), records(equal[deciding]), strict=True):
        name, now = _test_name(row), today.pop(_test_name(row), None)
        if wrong := [column for column, is_equal in agrees.items() if not is_equal]:
            beside = f"Today: {_result(now)}." if now else "This version makes no such test."
            found.unconfirmed.append(
                f"{name}: {', '.join(wrong)}. Stored: {_result(row)}. {beside}"
            )
        if right := [it for it in RESULT if agrees.get(it) and pd.notna(row[it])]:
            found.confirmed.append(f"{name}: {', '.join(right) if wrong else _result(row)}.")
    found.unconfirmed.extend(
        f"{name} is not in the stored table. Today: {_result(row)}." for name, row in today.items()
    )
    others = equal[~deciding]
    count, rest = int((~others.all(axis=1)).sum()), []
    if wrong := [name for name in columns if not others[name].all()]:
        rest.append(f"{count:,} of the {len(others):,} other rows of effects: {', '.join(wrong)}.")
    if count < len(others):
        found.confirmed.append(f"{len(others) - count:,} of the other rows of effects.")
    return Findings(_first(found.confirmed), _first(found.unconfirmed) + rest)


def _compared(table: pd.DataFrame) -> list[str]:
    """A column with no value claims nothing, unless it is a result that was struck out."""
    filled = (name for name in table.columns if name in RESULT or table[name].notna().any())
    return [name for name in filled if name not in WORDING]


def _row_counts(table: pd.DataFrame) -> Counter[tuple[str, ...]]:
    return Counter(table.astype("str").fillna("").itertuples(index=False, name=None))


def _first(lines: list[str]) -> list[str]:
    return lines[:SHOWN] + ([f"And {len(lines) - SHOWN:,} more."] if len(lines) > SHOWN else [])


def _result(row: TableRow) -> str:
    word = str(row["conclusion"]).replace("_", " ")
    numbers = "".join(f"{it} = {row[it]:.3g}, " for it in ("estimate", "p") if pd.notna(row[it]))
    return f"“{word}” ({numbers}by {row['coder']} and `{row['method']}`)"


def _test_name(row: TableRow) -> str:
    return f"{row['experiment']}/{row['contrast']} ({row['model']}, {row['condition']})"
