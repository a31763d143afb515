"""Finds the answers in a recorded table, and reads one that has a row for each answer."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from retold.errors import Problem, RetoldError, suggest
from retold.kinds.survey.design import FIRST, VERSION, SurveyExperiment, Wording
from retold.kinds.survey.sheets import PLACE, name_key, require
from retold.reading.headers import Columns, Header
from retold.reading.limits import MAX_DATA_BYTES
from retold.reading.numbers import as_number
from retold.reading.problems import noting, raise_any, refuse
from retold.reading.tables import Grid, InputRow, read_grid
from retold.reading.transcripts import participant_in, recorded_table
from retold.reading.values import as_id, as_signed_name, parse_whole_number

ANSWERS = ("response", "value")
ALIASES = PLACE | dict.fromkeys((*ANSWERS, "reply", "text", "rating", "choice"), "answer")
# A turn and a measure.
Slot = tuple[str, str]


class Cell(NamedTuple):
    line: int
    wording: Wording
    slot: Slot
    participant: str
    # None unless the table numbers them.
    repeat: int | None
    text: str
    # The exact value of a workbook's cell that shows another.
    number: float | None


class Table(NamedTuple):
    cells: list[Cell]
    separator: str
    by_participant: bool = False
    # Rows that are no participant's, such as previews.
    left_out: int = 0


class AnyOf(Columns):
    """Finds the header that has most of these columns, and asks for none of them."""

    def as_header(self, line: int, cells: list[str]) -> Header:
        header = super().as_header(line, cells)
        return header._replace(complete=header.wanted > 0)

    def problems(self, header: Header, path: Path) -> list[Problem]:
        fix = "Give it a header, and a row for each answer or each participant."
        return [] if header.names else [Problem("The file holds no table.", fix, path)]


class Layout:
    """`headers` gives the table's own header for any column that does not have the usual one."""

    def __init__(self, path: Path, design: SurveyExperiment, headers: Mapping[str, str]) -> None:
        self.path, self.design, self.headers = path, design, headers
        self.items = defaultdict[str, list[Wording]](list)
        for wording in design.wordings:
            self.items[name_key(wording.item)].append(wording)
        self.factors = list(dict.fromkeys((VERSION, *design.factors)))
        # The ways to name a slot, without its item. An earlier turn keeps a name that two share.
        self.slots: dict[str, Slot] = {}
        for turn, kind in reversed(design.turns.items()):
            self.slots[turn] = turn, ""
            for label in kind.labels if kind.parts else ():
                self.slots |= dict.fromkeys((label, f"{turn}_{label}"), (turn, label))

    def own(self, name: str) -> str:
        """The header of this column."""
        return self.headers.get(name, name)

    def aliases(self, aliases: Mapping[str, str], wanted: Iterable[str]) -> dict[str, str]:
        taken = set(map(plain_name, wanted))
        return {
            alias: name
            for alias, name in aliases.items()
            if name not in self.headers and alias not in taken
        }

    def grid(self, names: Iterable[str], aliases: Mapping[str, str]) -> Grid:
        wanted = list(dict.fromkeys(map(self.own, names)))
        columns = AnyOf((), wanted, self.aliases(aliases, wanted))
        return read_grid(self.path, columns, MAX_DATA_BYTES, wanted)

    def wordings(self, item: str) -> list[Wording]:
        if name_key(item) not in self.items:
            known = [own[0].item for own in self.items.values()]
            cause = f"There is no item {item[:40]!r}." if item else "The item is blank."
            raise refuse(cause, suggest(item[:40], known))
        return self.items[name_key(item)]

    def wording(self, item: str, row: Mapping[str, str]) -> Wording:
        """The item's wording with the levels that the row gives."""
        own = self.wordings(item)
        given = {it: row[self.own(it)] for it in self.factors if row.get(self.own(it))}
        fitting = [
            wording
            for wording in own
            if all(name_key(wording.level(it)) == name_key(cell) for it, cell in given.items())
        ]
        if len(fitting) == 1 or (len(own) == 1 and not own[0].levels and not own[0].is_version):
            return (fitting or own)[0]
        if not fitting:
            levels = " with ".join(f"{it} {cell[:40]!r}" for it, cell in given.items())
            cause = f"The items have no {levels} of {item[:40]!r}."
            raise refuse(cause, "Spell both as the table of items does.")
        lacking = [it for it in self.design.factors if len({w.level(it) for w in fitting}) > 1]
        cause = f"The row does not say which {' and '.join(lacking)} of '{own[0].item}' was shown."
        raise refuse(cause, f"Fill in a column `{lacking[0]}` on every row.")

    def repeat(self, row: Mapping[str, str]) -> int | None:
        cell = row.get(self.own("repeat"))
        return None if cell is None else parse_whole_number(cell, "repeat")


class ByAnswer(Layout):
    def read(self) -> Table | None:
        """None if the table has another layout."""
        names: list[str] = []
        with suppress(RetoldError):
            wanted = ["item", "answer", "turn", "measure", *self.slots]
            names = self.grid(wanted, ALIASES).header.names
        slots = [it for it in self.slots if self.own(it) in names]
        if self.own("item") not in names or not (slots or self.own("answer") in names):
            return None
        has_places = not {self.own("turn"), self.own("measure")}.isdisjoint(names)
        return self._read([] if has_places or {*map(plain_name, slots)} == {"answer"} else slots)

    def _read(self, slots: Sequence[str]) -> Table:
        """A row has one `answer`, or else a column for each of these turns or measures."""
        own, answer = self.own, self.own("answer")
        values = {own(it): self.slots[it] for it in slots}
        has_first = any(turn == FIRST for turn, _ in values.values())
        places = ["repeat", "turn", *self.factors] + ["measure"] * self._has_measures
        mapped = [own(it) for it in (*places, "participant") if it in self.headers]
        required = [own("item"), *(values or [answer]), *mapped]
        optional = [
            it for it in (*places, *["answer"] * (not has_first)) if own(it) not in required
        ]
        aliases = self.aliases(ALIASES, (*required, *optional))
        aliases = {alias: it for alias, it in aliases.items() if it in (*required, *optional)}
        rows = recorded_table(
            self.path,
            required,
            optional,
            aliases,
            as_shown=(*required, *optional),
            rivals=[it for it in ANSWERS if it in aliases],
        )
        named = "participant" in self.headers or any(map(participant_in, rows))
        cells, problems = list[Cell](), list[Problem]()
        for row in rows:
            with noting(problems, self.path, row.line):
                wording, repeat = (
                    self.wording(row[own("item")], row.cells),
                    self.repeat(row.cells),
                )
                require(row, *[own("participant")] * named)
                who = as_id(row[own("participant")]) if named else ""
                lone = {answer: self._slot(row)} if answer in row.cells and not has_first else {}
                cells += (
                    Cell(row.line, wording, slot, who, repeat, row[it], row.numbers.get(it))
                    for it, slot in (lone | values).items()
                )
        raise_any(problems)
        return Table(cells, rows[0].separator)

    @property
    def _has_measures(self) -> bool:
        return any(it.parts for it in self.design.turns.values())

    def _slot(self, row: InputRow) -> Slot:
        """A turn has its name, or its number from 1."""
        turns, cell = self.design.turns, row.cells.get(self.own("turn"), FIRST)
        known = {float(at): it for at, it in enumerate(turns, 1)}
        turn = known.get(as_number(cell) or 0)
        if not (turn := {name_key(it): it for it in turns}.get(name_key(cell), turn)):
            fix = f"Write {', '.join(turns)}, or its number from 1. Later turns go under `then`."
            raise refuse(f"The survey has no turn {cell[:40]!r}.", fix)
        label = row[self.own("measure")] if turns[turn].parts else ""
        measures = {"": ""} | {name_key(it): it for it in turns[turn].measures}
        if name_key(label) not in measures:
            fix = f"Write one of {', '.join(turns[turn].labels)}."
            raise refuse(f"The turn '{turn}' has no measure {label[:40]!r}.", fix)
        return turn, measures[name_key(label)]


def plain_name(name: str) -> str:
    """Without its case and punctuation, so that Van.Loss is van_loss."""
    return as_signed_name(re.sub(r"[^\w\s+−-]", " ", name))
