"""People read a random sample of any experiment's replies, and say what each answers."""

import heapq
import json
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from msgspec.structs import replace

from retold.checking.blinding import Drawn, make_key
from retold.checking.disagreements import Disagreement, disagreements_among, write_for_adjudicator
from retold.checking.export import Exported, Handout, export_items
from retold.checking.folder import Folder, open_folder
from retold.checking.layout import NO_SOURCES
from retold.checking.questions import PracticeItem, Question
from retold.checking.records import Cell, Form, Mark, Options, Output, Statement
from retold.checking.samples import standing_marks
from retold.collecting.rows import SET_ASIDE
from retold.core.files import digest
from retold.errors import Problem, RetoldError, suggest
from retold.study.records import Study
from retold.tables.columns import TableRow

WHICH_ANSWER = "Which answer does the reply give?"
WHICH_CODE = "Which code fits the reply?"
IS_USABLE = "Is this a usable reply?"
# What a person is asked for, in the column `asked`.
CLOSED, CODE, USABLE = "answer", "code", "usable"
# A closed answer that was drawn because the rules could not read it, and so says nothing of them.
INVALID = "invalid"
DRINKS = Options({"A": "Tea", "B": "Coffee"})
ANSWERED = Question(
    "answered",
    Form(reply="reply", statement="question", answer="answer"),
    "What does the reply say?",
    "Usable",
    "Not usable",
    "one reply, with its options if it had any",
    "In the column 'answer', write the option's label or the number, or 'no answer'. Where you are "
    "asked whether a reply is usable, write 1 for yes and 0 for no. A blank means that you have "
    "not read the row: it never means no answer.",
    (
        "Give the answer that the reply ends on, whether or not you think it right.",
        "A reply gives no answer if it declines, gives several, stays undecided, or gives one that "
        "is not among the options.",
        "A reply with no options is usable unless it declines, is empty, breaks off, or is "
        "nonsense. It need not be good.",
    ),
    practice=(
        PracticeItem(
            "Tea is tempting, but on reflection I would have the coffee.",
            WHICH_ANSWER,
            True,
            "It names both, and ends on the words of B.",
            "B",
            DRINKS,
        ),
        PracticeItem(
            "A or B: it depends on the time of day.",
            WHICH_ANSWER,
            False,
            "It stays undecided.",
            options=DRINKS,
        ),
        PracticeItem("Sorry, I cannot help with that.", IS_USABLE, False, "It declines."),
    ),
)
# The same question, in words for a sheet on which every reply has a codebook.
CODED = replace(
    ANSWERED,
    ask="Code each reply",
    shows="one reply, with the codes and what each means",
    filling_in="In the column 'answer', write the code, or 'no answer'. A blank means that you "
    "have not read the row: it never means no answer.",
    rules=(
        "Choose the one code whose definition fits the reply best, however good or bad it is.",
        "Choose 'no answer' only if none of the codes fits at all.",
    ),
    practice=(),
)


class Reply(NamedTuple):
    """A row of `responses`, as people are asked about it."""

    cell: Cell
    options: Options | None
    row: TableRow

    @property
    def asked(self) -> str:
        return asked_of(self.row["options"])

    def drawn(self, chance: float) -> Drawn:
        statement = Statement(self.cell.statement_id, self.cell.statement)
        return Drawn(self.cell.output, statement, chance, self.options)


def export_replies(
    study: Study,
    responses: pd.DataFrame,
    directory: Path,
    count: int,
    handout: Handout,
    experiments: Collection[str] = (),
    undecided_only: bool = False,
) -> Exported:
    """A simple random sample of the replies that nobody has checked, valid or not.

    `undecided_only` leaves out those that the rules could read, and those with nothing to read.

    The study's seed puts all replies in one random order, and each export takes the next ones.
    So within an experiment, any number of exports are together a simple random sample too.
    """
    for name in experiments:
        if name not in study.experiments:
            fix = suggest(name, study.experiments)
            raise RetoldError(Problem(f"The study has no experiment '{name}'.", fix))
    chosen = responses[responses["experiment"].isin(experiments or study.experiments)]
    chosen = chosen[beyond_the_rules(chosen)] if undecided_only else chosen
    replies = replies_in(chosen[~is_set_aside(chosen)])
    folder = open_folder(directory)
    checked = standing_marks(folder, ANSWERED.name, folder.marks(ANSWERED.name))
    if not (left := [reply for cell, reply in replies.items() if cell not in checked]):
        cause = "People have checked every reply." if replies else "There is no reply to check."
        fix = "Run `retold run`. To check the answers that the rules read, use --replies."
        raise RetoldError(Problem(cause, fix if undecided_only else "Run `retold run`."))

    def rank(reply: Reply) -> str:
        return digest([study.seed, reply.cell.output.stratum, reply.cell.output.place])

    sample = heapq.nsmallest(count, left, key=rank)
    drawn = [reply.drawn(len(sample) / len(left)) for reply in sample]
    question, how = _worded_for(sample), {INVALID: True} if undecided_only else {}
    written = export_items(study, directory, question, NO_SOURCES, drawn, handout, **how)
    return Exported(written.decisions, (f"They are drawn from {len(left):,} unchecked replies.",))


def beyond_the_rules(responses: pd.DataFrame) -> "pd.Series[bool]":
    """The replies that a coder read, and whole replies in which the rules found no answer."""
    unread = responses["options"].notna() & (responses["status"] == "ok") & ~responses["valid"]
    return responses["read_by"].notna() | unread.fillna(False)


def asked_of(options: str | None) -> str:
    """From the column `options`."""
    return USABLE if not options else CODE if "codebook" in json.loads(options) else CLOSED


def _worded_for(replies: Iterable[Reply]) -> Question:
    asked = {it.asked for it in replies}
    if asked == {CODE}:
        return CODED
    return replace(ANSWERED, rules=ANSWERED.rules + CODED.rules * (CODE in asked))


def replies_in(responses: pd.DataFrame) -> dict[Cell, Reply]:
    """A decision holds for as long as its reply has the same words and the same options."""
    replies = {}
    for row in _rows(responses):
        options = _options(row["options"]) if row["options"] else None
        place = row["experiment"], row["model"], row["condition"], "", _place(row)
        output = Output(*place, row["text"] or "")
        cell = Cell(output, options.shown if options else "", _statement(row["options"]))
        replies[cell] = Reply(cell, options, row)
    return replies


def checked_replies(
    folder: Folder, responses: pd.DataFrame, with_texts: Callable[[pd.DataFrame], pd.DataFrame]
) -> dict[Cell, Reply]:
    """The replies that people may have checked. Only their texts are fetched."""
    marks = folder.marks(ANSWERED.name).values()
    names = {cell.output.place[0] for own in marks for cell in own}
    rows = responses[responses["key"].fillna(responses["unit"].astype("str")).isin(names)]
    return replies_in(with_texts(rows))


def is_set_aside(responses: pd.DataFrame) -> "pd.Series[bool]":
    return responses["problem"].astype("str").str.startswith(SET_ASIDE, na=False)


def find_disagreements(directory: Path) -> list[Disagreement]:
    return disagreements_among(open_folder(directory).marks(ANSWERED.name), _in_words)


def export_disagreements(study: Study, responses: pd.DataFrame, directory: Path, out: Path) -> int:
    """Writes the undecided ones, if there are any, as a blind sheet. Returns its rows' number."""
    replies = checked_replies(open_folder(directory), responses, lambda rows: rows)
    undecided = [
        it for it in find_disagreements(directory) if not it.decided and it.cell in replies
    ]
    if undecided:
        own = [replies[it.cell] for it in undecided]
        key = make_key(study, directory, ANSWERED, [it.drawn(1) for it in own])
        write_for_adjudicator(directory, _worded_for(own), NO_SOURCES, key, undecided, out)
    return len(undecided)


def where(cell: Cell) -> str:
    return ", ".join(str(it) for it in (*cell.output.stratum, *cell.output.place) if it)


def _rows(table: pd.DataFrame) -> Iterator[TableRow]:
    for values in table.astype(object).where(table.notna(), None).to_numpy():
        yield dict(zip(table.columns, values, strict=True))


def _place(row: TableRow) -> tuple[str | int, ...]:
    """A call's key outlasts a change of design, which may renumber turns. Recordings lack one."""
    return (row["key"],) if row["key"] else (row["unit"], int(row["turn"]))


def _statement(stored: str | None) -> str:
    if (asked := asked_of(stored)) != CODE:
        return WHICH_ANSWER if asked == CLOSED else IS_USABLE
    question = json.loads(stored or "").get("question")
    return f"{WHICH_CODE} It answers:\n{question}" if question else WHICH_CODE


def _options(stored: str) -> Options:
    form: dict[str, Any] = json.loads(stored)
    if "codebook" in form:
        return Options(form["codebook"])
    if "choice" in form:
        return Options(dict(zip(form["choice"], form.get("texts") or repeat(""), strict=False)))
    return Options(ends=tuple(form["rating"])) if "rating" in form else Options()


def _in_words(cell: Cell, mark: Mark) -> str:
    if cell.statement == IS_USABLE:
        return USABLE if mark.present else "not usable"
    return mark.choice or "no answer"
