"""What a coder sees: the rows, the sources and the instructions."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import NamedTuple

from retold.answers.wrappers import unwrapped
from retold.checking.blinding import items_for, shuffled
from retold.checking.questions import Question
from retold.checking.records import Cell, Key, Options, Output, Statement

ADJUDICATION = "The coders disagreed on these rows, and their marks are shown. Give the final code."
HANDLING = (
    "Work from the top down, and skip no row. You may sort or filter whole rows, and write in "
    "'note'. Leave the other columns as they are."
)
INDEPENDENCE = "Work alone, and do not compare codes with anyone until all coders have finished."


class Source(NamedTuple):
    """A text that replies were made from, and that people read beside them."""

    text: str
    asks_follow_up: bool = False


class Row(NamedTuple):
    id: str
    # The source's number, which hides its name; blank if there is none.
    source: str
    reply: str
    statement: str
    options: Options | None
    # Other coders' marks, for whoever decides between them.
    marks: str


Sources = Mapping[str, Source]
NO_SOURCES: Sources = MappingProxyType({})


@dataclass(frozen=True)
class CodingSheet:
    coder: str
    question: Question
    rows: list[Row]
    # By the number that the rows give them.
    sources: dict[str, Source]
    adjudicating: bool
    codebook: str

    @property
    def asks_follow_up(self) -> bool:
        return any(source.asks_follow_up for source in self.sources.values())

    @property
    def columns(self) -> dict[str, str]:
        """A spreadsheet's headers, by what stands under each."""
        form = self.question.form
        headers = {
            "id": "id",
            "source": form.source,
            "reply": form.reply,
            "statement": form.statement,
            "options": "options" if any(row.options for row in self.rows) else "",
            "marks": "marks" if self.adjudicating else "",
            "answer": form.answer,
            "follow_up": form.follow_up if self.asks_follow_up else "",
            "note": "note",
            "coder": "coder",
        }
        return {part: header for part, header in headers.items() if header}

    def cells(self) -> Iterator[dict[str, str]]:
        """Each row's texts, in the order of `columns`."""
        parts = self.columns
        for row in self.rows:
            texts = row._asdict() | {"options": row.options and row.options.shown}
            yield {part: texts.get(part) or "" for part in parts} | {"coder": self.coder}

    @property
    def conduct(self) -> str:
        return ADJUDICATION if self.adjudicating else INDEPENDENCE

    @property
    def instructions(self) -> list[str]:
        """For a spreadsheet. The page has its own."""
        question, rules = self.question, list(self.question.rules)
        if question.follow_up and self.asks_follow_up:
            column = question.form.follow_up
            rules.append(f"Where you write 1, fill in '{column}' too. {question.follow_up.rule}")
        task = f"Each row shows {question.shows}. {question.ask}"
        return [task, question.filling_in, *rules, HANDLING, self.conduct]


def lay_out(
    question: Question,
    sources: Sources,
    key: Key,
    coder: str,
    wanted: Callable[[Cell], str | None] = lambda _: "",
) -> CodingSheet:
    """`wanted` gives the marks to show beside a cell, or None to leave it out."""
    names = sorted({output.source for output in key.outputs.values() if output.source})
    numbers = {name: str(number) for number, name in enumerate(names, start=1)}
    # A reply that is compared with a source is shown without the chat around it.
    shown = {
        it: unwrapped(it.text, sources[it.source].text) if it.source else it.text
        for it in key.outputs.values()
    }
    rows = [
        Row(row, numbers.get(it.source, ""), shown[it], statement.shown, key.options(row), marks)
        for row, it, statement in _asked(key, coder)
        if (marks := wanted(Cell(it, statement.id, statement.text))) is not None
    ]
    numbered = {number: sources[name] for name, number in numbers.items()}
    return CodingSheet(coder, question, rows, numbered, key.purpose == "adjudication", key.codebook)


def _asked(key: Key, coder: str) -> Iterator[tuple[str, Output, Statement]]:
    for row_id in items_for(key, coder):
        yield row_id, key.outputs[key.items[row_id].output], key.items[row_id].statement
    for name in () if key.items else shuffled(key.outputs, coder):
        output = key.outputs[name]
        for place, statement in enumerate(key.statements[output.source], start=1):
            yield f"{name}-{place}", output, statement
