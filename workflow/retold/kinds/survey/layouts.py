"""Finds the answers in a recorded table: a row for each answer, or a row for each participant."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from retold.errors import Problem, RetoldError, suggest
from retold.kinds.survey.design import FIRST, VERSION, SurveyExperiment, Wording
from retold.kinds.survey.sheets import PLACE, name_key, require
from retold.reading.headers import Columns, Header
from retold.reading.limits import MAX_DATA_BYTES
from retold.reading.problems import check_new, noting, raise_any, refuse
from retold.reading.surveys import extra_header_rows, is_no_participant
from retold.reading.tables import Grid, InputRow, read_grid
from retold.reading.transcripts import PARTICIPANT, participant_in, recorded_table
from retold.reading.values import as_id, as_signed_name, is_missing, parse_whole_number

ANSWERS = ("response", "value")
ALIASES = PLACE | dict.fromkeys((*ANSWERS, "reply", "text", "rating", "choice"), "answer")
# So many of the items' names are enough to find a header.
NAMES_TRIED = 1000
# Qualtrics' columns for the order of display and for typed text repeat their question's words.
NO_ANSWER = re.compile(r"_DO(?:_|$)|_TEXT$")
NAME_COLUMNS = "Beside `transcripts` in the config, write `columns: {{{}: its header}}`."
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


class Layouts:
    """`headers` gives the table's own header for any column that does not have the usual one."""

    def __init__(self, path: Path, design: SurveyExperiment, headers: Mapping[str, str]) -> None:
        self._path, self._design, self._headers = path, design, headers
        self._items = defaultdict[str, list[Wording]](list)
        for wording in design.wordings:
            self._items[name_key(wording.item)].append(wording)
        self._factors = list(dict.fromkeys((VERSION, *design.factors)))
        # The ways to name a slot, without its item. An earlier turn keeps a name that two share.
        self._slots: dict[str, Slot] = {}
        for turn, kind in reversed(design.turns.items()):
            self._slots[turn] = turn, ""
            for label in kind.labels if kind.parts else ():
                self._slots |= dict.fromkeys((label, f"{turn}_{label}"), (turn, label))

    def read(self, blanks_count: bool) -> Table:
        """With `blanks_count`, a participant was asked the items whose cells they left blank."""
        names: list[str] = []
        with suppress(RetoldError):
            wanted = ["item", "answer", "turn", "measure", *self._slots]
            names = self._grid(wanted, ALIASES).header.names
        slots = [it for it in self._slots if self._own(it) in names]
        if self._own("item") in names and (slots or self._own("answer") in names):
            is_long = not {self._own("turn"), self._own("measure")}.isdisjoint(names)
            return self._by_answer([] if is_long or {*map(_plain, slots)} == {"answer"} else slots)
        return self._by_participant(blanks_count)

    def _own(self, name: str) -> str:
        return self._headers.get(name, name)

    def _aliases(self, aliases: Mapping[str, str], wanted: Iterable[str]) -> dict[str, str]:
        taken = set(map(_plain, wanted))
        return {
            alias: name
            for alias, name in aliases.items()
            if name not in self._headers and alias not in taken
        }

    def _grid(self, names: Iterable[str], aliases: Mapping[str, str]) -> Grid:
        wanted = list(dict.fromkeys(map(self._own, names)))
        columns = AnyOf((), wanted, self._aliases(aliases, wanted))
        return read_grid(self._path, columns, MAX_DATA_BYTES, wanted)

    def _wording(self, item: str, row: Mapping[str, str]) -> Wording:
        """The item's wording with the levels that the row gives."""
        if not (own := self._items.get(name_key(item))):
            known = (it.item for it in self._design.wordings)
            raise refuse(f"There is no item {item[:40]!r}.", suggest(item[:40], known))
        given = {it: row[self._own(it)] for it in self._factors if row.get(self._own(it))}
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
        lacking = [it for it in self._design.factors if len({w.level(it) for w in fitting}) > 1]
        cause = f"The row does not say which {' and '.join(lacking)} of '{own[0].item}' was shown."
        raise refuse(cause, f"Fill in a column `{lacking[0]}` on every row.")

    def _repeat(self, row: Mapping[str, str]) -> int | None:
        cell = row.get(self._own("repeat"))
        return None if cell is None else parse_whole_number(cell, "repeat")

    def _by_answer(self, slots: Sequence[str]) -> Table:
        """A row has one `answer`, or else a column for each of these turns or measures."""
        own, answer = self._own, self._own("answer")
        values = {own(it): self._slots[it] for it in slots}
        has_first = any(turn == FIRST for turn, _ in values.values())
        places = ["repeat", "turn", *self._factors] + ["measure"] * self._has_measures
        mapped = [own(it) for it in (*places, "participant") if it in self._headers]
        required = [own("item"), *(values or [answer]), *mapped]
        optional = [
            it for it in (*places, *["answer"] * (not has_first)) if own(it) not in required
        ]
        aliases = self._aliases(ALIASES, (*required, *optional))
        aliases = {alias: it for alias, it in aliases.items() if it in (*required, *optional)}
        rows = recorded_table(
            self._path,
            required,
            optional,
            aliases,
            as_shown=(*required, *optional),
            rivals=[it for it in ANSWERS if it in aliases],
        )
        named = "participant" in self._headers or any(map(participant_in, rows))
        cells, problems = list[Cell](), list[Problem]()
        for row in rows:
            with noting(problems, self._path, row.line):
                wording, repeat = (
                    self._wording(row[own("item")], row.cells),
                    self._repeat(row.cells),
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
        return any(it.parts for it in self._design.turns.values())

    def _slot(self, row: InputRow) -> Slot:
        """A turn has its name, or its number from 1."""
        turns, cell = self._design.turns, row.cells.get(self._own("turn"), FIRST)
        known = {str(at): it for at, it in enumerate(turns, 1)} | {name_key(it): it for it in turns}
        if not (turn := known.get(name_key(cell))):
            fix = f"Write {', '.join(turns)}, or its number from 1. Later turns go under `then`."
            raise refuse(f"The survey has no turn {cell[:40]!r}.", fix)
        label = row[self._own("measure")] if turns[turn].parts else ""
        measures = {"": ""} | {name_key(it): it for it in turns[turn].measures}
        if name_key(label) not in measures:
            fix = f"Write one of {', '.join(turns[turn].labels)}."
            raise refuse(f"The turn '{turn}' has no measure {label[:40]!r}.", fix)
        return turn, measures[name_key(label)]

    def _by_participant(self, blanks_count: bool) -> Table:
        targets = dict(self._names())
        places = ["participant", "repeat", "Status", *self._factors]
        tried = [*places, *self._headers, *list(targets)[:NAMES_TRIED]]
        grid = self._grid(tried, PARTICIPANT | {"id": "participant", "condition": VERSION})
        header, start = grid.header, extra_header_rows(grid.header.written, grid.lines)
        questions = self._columns(header, grid.lines[0][1] if start else [], targets, places)
        # Of an item with a column for each version, a participant saw only some.
        shown_to_all = {it for it in questions if blanks_count and len(self._items[it[0]]) == 1}
        shown_to_all |= {it for it in questions if blanks_count and it[1] is None}
        cells, problems, lines, left_out = list[Cell](), list[Problem](), dict[Hashable, int](), 0
        for number, (line, given) in enumerate(grid.lines[start:], 1):
            given += [""] * (len(header.names) - len(given))
            row, exact = dict(zip(header.names, given, strict=False)), grid.numbers.get(line, {})
            if is_no_participant(row.get("Status", ""), header.written):
                left_out += 1
                continue
            with noting(problems, self._path, line):
                ids = [
                    it for it in (row.get(self._own("participant")), row.get("ResponseId")) if it
                ]
                who = next((as_id(it) for it in ids if not is_missing(it)), f"row {number}")
                repeat, levels = self._repeat(row), [row.get(self._own(it)) for it in self._factors]
                check_new((who, repeat, *levels), lines, line, f"The participant {who[:40]!r}")
                for (item, fixed), columns in questions.items():
                    if (item, fixed) in shown_to_all or any(
                        given[at] not in ("", "NA") for at in columns
                    ):
                        wording = fixed or self._wording(item, row)
                        for at, slot in columns.items():
                            value = exact.get(header.names[at])
                            cells.append(Cell(line, wording, slot, who, repeat, given[at], value))
        raise_any(problems)
        if not cells:
            raise RetoldError(Problem("The table has no answers.", "Add them.", self._path))
        return Table(cells, grid.separator, True, left_out)

    def _names(self) -> Iterator[tuple[str, tuple[str, Wording | None, Slot]]]:
        """Each header that could name an answer, such as van, van_bad or van_bad_blame. It has no
        wording if it leaves the version to other columns."""
        for item, own in self._items.items():
            stems = {own[0].item: own[0] if len(own) == 1 else None}
            stems |= {f"{it.item}_{it.version}": it for it in own if it.is_version}
            for stem, wording in stems.items():
                yield stem, (item, wording, (FIRST, ""))
                yield from (
                    (f"{stem}_{end}", (item, wording, it)) for end, it in self._slots.items()
                )

    def _columns(
        self,
        header: Header,
        texts: Sequence[str],
        targets: Mapping[str, tuple[str, Wording | None, Slot]],
        places: Sequence[str],
    ) -> dict[tuple[str, Wording | None], dict[int, Slot]]:
        """The places of each item's answers. A column is known by its header, or else by the item's
        text, which is its header or stands under it."""
        by_name = {_plain(name): it for name, it in targets.items()}
        chosen, problems = {}, list[Problem]()
        for name, own in self._headers.items():
            if _plain(own) not in map(_plain, header.written):
                cause = f"There is no column '{own}', which `columns` names."
                problems.append(
                    Problem(cause, suggest(own, header.written), self._path, header.line)
                )
            elif _plain(name) in by_name:
                chosen[_plain(own)] = by_name[_plain(name)]
            elif name not in (*places, "code", "human_code"):
                cause = f"`columns` has '{name}', which is no item of the survey."
                problems.append(Problem(cause, suggest(name, targets), self._path, header.line))
        raise_any(problems)
        by_text = [(_plain(it.text.replace("{options}", "")), it) for it in self._design.wordings]
        found = defaultdict[tuple[str, Wording | None], dict[int, Slot]](dict)
        taken: dict[Hashable, str] = {}
        for at, name in enumerate(header.written):
            if not (target := chosen.get(_plain(name))):
                if header.names[at] in places or NO_ANSWER.search(name):
                    continue
                quoted = _quoted(texts[at] if at < len(texts) else name, by_text)
                by_words = (name_key(quoted.item), quoted, (FIRST, "")) if quoted else None
                target = by_name.get(_plain(name), by_words)
                if not target or target in chosen.values():
                    continue
                if quoted and name_key(quoted.item) != target[0]:
                    cause = f"The column '{name}' has the text of the item '{quoted.item}'."
                    problems.append(
                        Problem(cause, NAME_COLUMNS.format(quoted.item), self._path, header.line)
                    )
            if target in taken:
                cause = f"The columns '{taken[target]}' and '{name}' hold the same answer."
                fix = NAME_COLUMNS.format(self._items[target[0]][0].item)
                problems.append(Problem(cause, fix, self._path, header.line))
            taken[target] = name
            found[target[:2]][at] = target[2]
        if not found:
            cause = "The table has neither the columns item and answer, nor a column for any item."
            example = next(name for name, it in targets.items() if it[1])
            fix = (
                f"Head an item's column with its name, as in {example}. Or: "
                + NAME_COLUMNS.format(example)
            )
            problems.append(Problem(cause, fix, self._path, header.line))
        raise_any(problems)
        return found


def _plain(name: str) -> str:
    return as_signed_name(re.sub(r"[^\w\s+−-]", " ", name))


def _quoted(question: str, texts: Sequence[tuple[str, Wording]]) -> Wording | None:
    """The one wording with the longest text that opens or ends the question."""
    whole = f"_{_plain(question)}_"
    found = [it for it in texts if whole.startswith(f"_{it[0]}_") or whole.endswith(f"_{it[0]}_")]
    longest = [it for text, it in found if text and len(text) == max(len(own) for own, _ in found)]
    return longest[0] if len(longest) == 1 else None
