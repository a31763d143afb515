"""Finds the answers in a table with a row for each participant, as survey tools export it."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from retold.errors import Problem, RetoldError, suggest
from retold.kinds.survey.design import FIRST, VERSION, Wording
from retold.kinds.survey.layouts import Cell, Layout, Slot, Table, plain_name
from retold.reading.headers import Header
from retold.reading.problems import check_new, noting, raise_any, refuse
from retold.reading.surveys import extra_header_rows, is_no_participant
from retold.reading.transcripts import PARTICIPANT
from retold.reading.values import as_id, is_missing

ALIASES = PARTICIPANT | {"id": "participant", "condition": VERSION}
# So many of the items' names are enough to find a header.
NAMES_TRIED = 1000
# Qualtrics' columns for the order of display and for typed text repeat their question's words.
NO_ANSWER = re.compile(r"_DO(?:_|$)|_TEXT$")
SUMMARY = re.compile(r"(?:grand )?totals?|sum|means?|average|median", re.IGNORECASE)
NAME_IT = "Beside `transcripts` in the config, write `columns: {{{}: its header}}`."


class Question(NamedTuple):
    item: str
    # None if other columns say which version each participant saw.
    wording: Wording | None


Target = tuple[Question, Slot]


class ByParticipant(Layout):
    def read(self, blanks_count: bool) -> Table:
        """With `blanks_count`, a participant was asked the items whose cells they left blank."""
        tried = [*self._places, *self.headers, *list(self._targets)[:NAMES_TRIED]]
        grid = self.grid(tried, ALIASES)
        header, start = grid.header, extra_header_rows(grid.header.written, grid.lines)
        questions = self._questions(header, grid.lines[0][1] if start else header.written)
        # Of an item with a column for each version, a participant saw only some.
        for_all = {it for it in questions if not it.wording or len(self.wordings(it.item)) == 1}
        asked = for_all if blanks_count else set()
        cells, problems, lines, left_out = list[Cell](), list[Problem](), dict[Hashable, int](), 0
        for number, (line, given) in enumerate(grid.lines[start:], 1):
            given += [""] * (len(header.names) - len(given))
            row, exact = dict(zip(header.names, given, strict=False)), grid.numbers.get(line, {})
            if is_no_participant(row.get("Status", ""), header.written):
                left_out += 1
                continue
            with noting(problems, self.path, line):
                who, repeat = self._participant(row, number), self.repeat(row)
                levels = (row.get(self.own(it)) for it in self.factors)
                check_new((who, repeat, *levels), lines, line, f"The participant {who[:40]!r}")
                for question, slots in questions.items():
                    if question in asked or any(given[at] not in ("", "NA") for at in slots):
                        wording = question.wording or self.wording(question.item, row)
                        for at, slot in slots.items():
                            value = exact.get(header.names[at])
                            cells.append(Cell(line, wording, slot, who, repeat, given[at], value))
        raise_any(problems)
        if not cells:
            raise RetoldError(Problem("The table has no answers.", "Add them.", self.path))
        return Table(cells, grid.separator, True, left_out)

    def _participant(self, row: Mapping[str, str], number: int) -> str:
        ids = [row[it] for it in (self.own("participant"), "ResponseId") if it in row]
        who = next((as_id(it) for it in ids if not is_missing(it)), "" if ids else f"row {number}")
        if not who or SUMMARY.fullmatch(who):
            fix = "Give it the participant's id. If it sums up the other rows, remove it."
            raise refuse("The row names no participant.", fix)
        return who

    @cached_property
    def _places(self) -> list[str]:
        """The columns that hold no answer. A coder's and a person's codes are read apart."""
        return ["participant", "repeat", "Status", "code", "human_code", *self.factors]

    @cached_property
    def _targets(self) -> dict[str, Target]:
        """By each header that could name an answer, such as van, van_bad or van_bad_blame."""
        targets = {}
        for own in self.items.values():
            stems = {own[0].item: own[0] if len(own) == 1 else None}
            stems |= {f"{it.item}_{it.version}": it for it in own if it.is_version}
            for stem, wording in stems.items():
                question = Question(own[0].item, wording)
                targets[stem] = question, (FIRST, "")
                targets |= {f"{stem}_{end}": (question, it) for end, it in self.slots.items()}
        return targets

    def _questions(self, header: Header, texts: Sequence[str]) -> dict[Question, dict[int, Slot]]:
        """The places of each question's answers."""
        found, problems = defaultdict[Question, dict[int, Slot]](dict), list[Problem]()
        with noting(problems, self.path, header.line):
            for at, (question, slot) in self._columns(header, texts):
                if same := [header.written[n] for n, it in found[question].items() if it == slot]:
                    cause = f"The columns '{same[0]}' and '{header.written[at]}' hold one answer."
                    raise refuse(cause, NAME_IT.format(question.item))
                found[question][at] = slot
            if not found:
                name = next(name for name, (it, _) in self._targets.items() if it.wording)
                raise refuse(
                    "The table has neither the columns item and answer, nor a column for any item.",
                    f"Head an item's column with its name, as in {name}. {NAME_IT.format(name)}",
                )
        raise_any(problems)
        return found

    def _columns(self, header: Header, texts: Sequence[str]) -> Iterator[tuple[int, Target]]:
        """A column is known from the config, or by its header, or else by its item's text."""
        by_name = {plain_name(name): it for name, it in self._targets.items()}
        chosen = dict(self._chosen(header, by_name))
        by_text = [
            (plain_name(it.text.replace("{options}", "")), it) for it in self.design.wordings
        ]
        for at, name in enumerate(header.written):
            if plain_name(name) in chosen:
                yield at, chosen[plain_name(name)]
            elif header.names[at] not in self._places and not NO_ANSWER.search(name):
                quoted = _quoted("".join(texts[at : at + 1]), by_text)
                by_words = (Question(quoted.item, quoted), (FIRST, "")) if quoted else None
                target = by_name.get(plain_name(name), by_words)
                if not target or target in chosen.values():
                    continue
                if quoted and quoted.item != target[0].item:
                    cause = f"The column '{name}' has the text of the item '{quoted.item}'."
                    raise refuse(cause, NAME_IT.format(quoted.item))
                yield at, target

    def _chosen(
        self, header: Header, by_name: Mapping[str, Target]
    ) -> Iterator[tuple[str, Target]]:
        for name, own in self.headers.items():
            if plain_name(own) not in map(plain_name, header.written):
                cause = f"There is no column '{own}', which `columns` names."
                raise refuse(cause, suggest(own, header.written))
            if plain_name(name) in by_name:
                yield plain_name(own), by_name[plain_name(name)]
            elif name not in self._places:
                cause = f"`columns` has '{name}', which is no item of the survey."
                raise refuse(cause, suggest(name, self._targets))


def _quoted(question: str, texts: Sequence[tuple[str, Wording]]) -> Wording | None:
    """The one wording with the longest text that opens or ends the question."""
    whole = f"_{plain_name(question)}_"
    found = [it for it in texts if whole.startswith(f"_{it[0]}_") or whole.endswith(f"_{it[0]}_")]
    longest = [it for text, it in found if text and len(text) == max(len(own) for own, _ in found)]
    return longest[0] if len(longest) == 1 else None
