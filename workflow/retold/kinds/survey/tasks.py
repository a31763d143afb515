"""One turn of an item's conversation as data: what it asks for, and how its reply is read."""

import random
from typing import Any, ClassVar

from msgspec.structs import replace

from retold.answers.forms import Choice, Form, Number, Rating
from retold.answers.labelled import read_labelled
from retold.answers.reading import Reading, read_answer
from retold.calls.records import Call, PassedOn
from retold.collecting.rows import Response
from retold.collecting.turns import TurnTask
from retold.kinds.survey import simulation
from retold.kinds.survey.design import FIRST, AnswerKind, SurveyExperiment, Wording

# The tokens of each value in a forecast's short reply, with its label.
TOKENS_A_MEASURE = 8


class ItemTask(TurnTask, frozen=True):
    role: ClassVar[str] = "survey"
    has_children: ClassVar[bool] = False

    wording: Wording
    answer: AnswerKind
    # The item's option that stands at each place in the list.
    order: tuple[int, ...]
    # The sheet's labels for those options.
    item_labels: tuple[str, ...] = ()
    turn: str = FIRST
    # Whether the reply's first value answers the item itself.
    answers_item: bool = True
    # What only a simulated model is told.
    setting: simulation.Setting = simulation.Setting()

    def is_item(self, measure: str) -> bool:
        return self.answers_item and measure == next(iter(self.answer.measures))

    def order_of(self, measure: str) -> tuple[int, ...]:
        """The choices of any other question keep their order."""
        labels = self.answer.measures[measure].labels
        return self.order if self.is_item(measure) and self.order else tuple(range(len(labels)))

    def form_of(self, measure: str) -> Form | None:
        """None for an open answer."""
        kind, order = self.answer.measures[measure], self.order_of(measure)
        if kind.form == "rating":
            return Rating(kind.lowest, kind.highest)
        if kind.form != "choice":
            return Number() if kind.form == "number" else None
        # An option with a text takes the label of its place. One that is only a label moves.
        if texts := self.wording.options if self.is_item(measure) else ():
            return Choice(kind.labels[: len(order)], tuple(texts[it] for it in order))
        return Choice(tuple(kind.labels[it] for it in order))

    def pass_on(self, text: str) -> PassedOn:
        """Later turns are sent the text alone, so no reading of it is kept: see `read`."""
        return {}

    def read(self, row: Response) -> Response:
        """The reply with its `answer` or its `problem`, and the table's columns in `details`."""
        if row.problem or self.answer.form == "codebook":
            return row
        if self.form:
            return self.with_readings(row, {"": read_answer(row.text, self.form)})
        forms = {it: form for it in self.answer.labels if (form := self.form_of(it))}
        return self.with_readings(row, read_labelled(row.text, forms))

    def with_readings(self, row: Response, readings: dict[str, Reading]) -> Response:
        """`readings` are by measure. Several values go under `measures` in the `details`."""
        shown = {name: _spelt(it.value) for name, it in readings.items() if it.value is not None}
        columns = {
            name: self.columns(shown[name], name) if name in shown else {"problem": it.problem}
            for name, it in readings.items()
        }
        if not self.answer.parts:
            details = row.details | (columns[""] if shown else {})
            return replace(row, answer=shown.get(""), problem=readings[""].problem, details=details)
        return replace(
            row,
            answer="; ".join(f"{name}: {value}" for name, value in shown.items()) or None,
            problem=next((f"{n}: {it.problem}" for n, it in readings.items() if it.problem), None),
            details=row.details | {"measures": columns},
        )

    def columns(self, shown: str, measure: str = "") -> dict[str, Any]:
        """What a label or a number, as the reply has it, means in the table `answers`."""
        form = self.form_of(measure) if measure else self.form
        if not isinstance(form, Choice):
            return {"value": shown} | ({"number": float(shown)} if form else {})
        place, labels = form.labels.index(shown), self.answer.measures[measure].labels
        return {"value": labels[self.order_of(measure)[place]], "position": place + 1}

    def simulation(self, settings: dict[str, Any]) -> dict[str, Any]:
        return simulation.planted(self, settings.get("survey", {}))

    def simulate(self, call: Call, rng: random.Random) -> str:
        return simulation.reply(self, call, rng)

    def forecast(self, high: bool) -> tuple[str | None, int]:
        """The stand-in is as long as the reply, since later turns are sent it."""
        if self.answer.form == "codebook":
            return super().forecast(high)
        tokens = 200 if high else TOKENS_A_MEASURE * len(self.answer.parts) or 2
        return "...." * tokens * self.has_children, tokens


class ContinuedTask(ItemTask, frozen=True):
    """A turn that others follow. Its reply's text stays as it was when they were sent it."""

    has_children: ClassVar[bool] = True


def task_for(
    design: SurveyExperiment, wording: Wording, asking: int, turn: str = FIRST
) -> ItemTask:
    """Counterbalancing moves the options on by one place at each asking, from the first."""
    moving, answer = design.moving(wording), design.turns[turn]
    labels = design.labels_of(wording)
    order = tuple((at + asking - 1) % moving if at < moving else at for at in range(len(labels)))
    is_last = design.conversation == "each" and turn == [*design.turns][-1]
    about_item = design.answers_item(turn, next(iter(answer.measures)))
    kind = ItemTask if is_last else ContinuedTask
    task = kind(wording, answer, order, labels, turn, about_item)
    return task if answer.parts else replace(task, form=task.form_of(""))


def _spelt(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:.15g}"
