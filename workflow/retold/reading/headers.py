"""Finding a table's header among its first rows, however it is spelt."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from retold.errors import Problem
from retold.reading.values import as_name

MAX_ROWS_ABOVE_HEADER = 50


class Header(NamedTuple):
    line: int
    # A wanted column has its proper name; any other is as written.
    names: list[str]
    written: list[str]
    wanted: int
    complete: bool

    @property
    def fit(self) -> tuple[bool, int]:
        return self.complete, self.wanted


@dataclass(frozen=True)
class Columns:
    required: Sequence[str]
    optional: Sequence[str]
    aliases: Mapping[str, str]

    @property
    def wanted(self) -> tuple[str, ...]:
        return (*self.required, *self.optional)

    def find_header(self, rows: Iterable[tuple[int, list[str]]]) -> Header:
        """The first row that names the most columns."""
        top = islice(rows, MAX_ROWS_ABOVE_HEADER + 1)
        headers = (self.as_header(line, cells) for line, cells in top)
        return max(headers, key=lambda header: header.fit, default=Header(1, [], [], 0, False))

    def as_header(self, line: int, cells: list[str]) -> Header:
        proper = {_spelling(name): name for name in self.wanted}
        spellings = [_spelling(cell) for cell in cells]
        # A column's proper name wins over an alias, and an earlier alias over a later one.
        known = {key: name for key, name in proper.items() if key in spellings}
        for alias, name in self.aliases.items():
            if _spelling(alias) in spellings and name not in known.values():
                known.setdefault(_spelling(alias), name)
        names = [known.get(key, cell) for key, cell in zip(spellings, cells, strict=True)]
        found = set(names).intersection(self.wanted)
        return Header(line, names, cells, len(found), found.issuperset(self.required))

    def passed_over(self, header: Header, aliases: Iterable[str]) -> dict[int, int]:
        """For each of these aliases that lost to another column, its place and the winner's."""
        meanings = {_spelling(alias): self.aliases[alias] for alias in aliases}
        return {
            place: header.names.index(meanings[_spelling(name)])
            for place, name in enumerate(header.names)
            if name not in self.wanted and _spelling(name) in meanings
        }

    def problems(self, header: Header, path: Path) -> list[Problem]:
        listed = f"The header needs the columns {', '.join(self.required)}."
        if not header.names:
            return [Problem("The file holds no table.", listed, path)]
        unknown = {as_name(name): name for name in header.names if name not in self.wanted}
        problems = []
        for name in self.wanted:
            needed = name in self.required
            near = get_close_matches(name, unknown, n=1, cutoff=0.7 if needed else 0.85)
            if header.names.count(name) > 1:
                cause, fix = f"The column '{name}' appears twice.", "Remove or rename one."
            elif name not in header.names and near:
                cause = f"There is a column '{unknown[near[0]]}', but no column '{name}'."
                fix = f"Did you mean '{name}'? Rename it."
            elif name not in header.names and needed:
                cause, fix = f"The column '{name}' is missing.", listed
            else:
                continue
            problems.append(Problem(cause, fix, path, header.line))
        return problems


@lru_cache(maxsize=4096)
def _spelling(name: str) -> str:
    if name in ("#", "№", "N°", "Nº"):
        return "no"
    return re.sub(r"[\W_]+", "", re.sub(r"(?<=[ _])[-−](?=\d)", "minus", name[:200].lower()))
