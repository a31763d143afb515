"""How a kind takes a turn: it says who speaks and what they are sent, and gets the reply's row."""

import asyncio
import json
import random
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar, TypeVar

from msgspec.structs import replace

from retold.answers.forms import Choice, Form, Number, Rating, Verdict
from retold.answers.reading import read_answer
from retold.calls.records import (
    Call,
    Choose,
    Identity,
    Message,
    OneLabel,
    PassedOn,
    PlannedCall,
    ReplySource,
    Task,
)
from retold.calls.running import Unit
from retold.collecting.batches import Batch, Work
from retold.collecting.rows import Collected, Response, response_to
from retold.core.files import digest
from retold.study.records import Condition, Experiment, Model

T = TypeVar("T")

# A wider scale is written freely, since a server gives only the 20 likeliest tokens.
MOST_LABELS = 11


class TurnTask(Task, frozen=True, kw_only=True):
    """What a turn asks for: free text, or an answer of some `form`. A kind extends this to plant
    effects in a simulated model's replies, or to pass on something else."""

    has_children: ClassVar[bool] = True

    form: Form | Verdict | None = None

    @property
    def labels(self) -> tuple[str, ...]:
        """Every answer that is allowed, if they are few."""
        form = self.form
        if isinstance(form, Rating) and form.highest - form.lowest < MOST_LABELS:
            return tuple(map(str, range(form.lowest, form.highest + 1)))
        if isinstance(form, Verdict):
            return "A", "B"
        return form.labels if isinstance(form, Choice) else ()

    @property
    def options(self) -> str | None:
        """The column `options`, such as {"choice": ["A", "B"]} or {"rating": [1, 7]}."""
        form = self.form
        given: dict[str, object] = {"number" if isinstance(form, Number) else "choice": self.labels}
        if isinstance(form, Rating):
            given = {"rating": [form.lowest, form.highest]}
        if isinstance(form, Choice) and form.options:
            given["texts"] = form.options
        return json.dumps(given, ensure_ascii=False) if form else None

    @property
    def answer_format(self) -> Choose | OneLabel | None:
        return OneLabel(self.labels) if self.labels else None

    def pass_on(self, text: str) -> PassedOn:
        """The `answer` in the text, or the `problem` if there is none."""
        if self.form is None:
            return {}
        value, problem = read_answer(text, self.form)
        if value is None:
            return {"problem": problem}
        return {"answer": value if isinstance(value, str) else f"{value:.15g}"}

    def simulation(self, settings: dict[str, Any]) -> dict[str, Any]:
        return {"options": self.options} if self.form else {}

    def simulate(self, call: Call, rng: random.Random) -> str:
        return rng.choice(self._answers()) if self.form else super().simulate(call, rng)

    def forecast(self, high: bool) -> tuple[str | None, int]:
        return (self._answers()[0], 200 if high else 2) if self.form else super().forecast(high)

    def _answers(self) -> Sequence[str]:
        scale = self.form if isinstance(self.form, Rating) else Rating(0, 100)
        return self.labels or [str(it) for it in range(scale.lowest, scale.highest + 1)]


FREE_TEXT = TurnTask()


class Turns:
    """The turns of one independent unit, such as a chain, a question or a conversation.

    turns = Turns(replies, work.experiment, cell, "conversation 3")
    offer = await turns.take("Name a price.", speaker="seller")
    await turns.take(f"{offer.text} Do you accept?", speaker="buyer", parents=[offer],
                     task=TurnTask(form=Choice(("yes", "no"))))
    return turns.collected()
    """

    def __init__(
        self, replies: ReplySource, experiment: str, cell: Condition, unit: str, relay: str = ""
    ) -> None:
        """`relay` is the cell's `relay_digest`, if its models or prompts may take turns."""
        self._relay = {"relay": relay} if relay else {}
        self._replies, self._experiment, self._cell, self.unit = replies, experiment, cell, unit
        self._taken = 0
        self._rows: list[Response] = []

    async def take(
        self,
        messages: str | Sequence[Message],
        *,
        speaker: str | None = None,
        parents: Sequence[Response] = (),
        task: TurnTask = FREE_TEXT,
        model: str | None = None,
        place: Identity | None = None,
        cell: Condition | None = None,
        number: int | None = None,
    ) -> Response:
        """Sends a prompt or a whole conversation, after the cell's persona, and reads the reply.

        `parents` are the rows whose `text` or `answer` the messages were built from. Unless a
        `model` is named, the cell's models take turns. `place` tells this call from others with
        the same messages, in its key and in a recorded table: by default, its unit and turn.
        The turn is in the unit's `cell`, and has the next `number`, unless others are given.
        """
        self._taken = number = number or self._taken + 1
        cell, place = cell or self._cell, place or {"unit": self.unit, "turn": number}
        model = model or cell.relay[(number - 1) % len(cell.relay)]
        sent = (Message("user", messages),) if isinstance(messages, str) else tuple(messages)
        if cell.system_message:
            sent = (Message("system", cell.system_message), *sent)
        keys = tuple(it.key for it in parents if it.key)
        identity = {"experiment": self._experiment, **place, **self._relay}
        stored = await self._replies.ask(
            PlannedCall(model, sent, identity, task, cell.temperature, keys)
        )
        row = response_to(
            stored,
            model,
            experiment=self._experiment,
            model=cell.model,
            condition=cell.name,
            role=task.role,
            unit=self.unit,
            speaker=speaker or model,
            turn=number,
            parents=keys,
            place=place,
            options=task.options,
        )
        if not row.problem:
            read = dict(task.pass_on(row.text) if stored.passed_on is None else stored.passed_on)
            answer, problem = read.pop("answer", None), read.pop("problem", None)
            row = replace(row, answer=answer, problem=problem, details=read)
        self._rows.append(row)
        return row

    def collected(self) -> Collected:
        """The rows of all turns so far, in order."""
        return Collected(sorted(self._rows, key=lambda row: row.turn))


async def side_by_side(turns: Iterable[Awaitable[T]]) -> list[T]:
    """Takes several turns of one unit at once, and gives their results in order.

    If one fails or must wait for a batch, the others still go as far as they can before its error
    is raised. So every call that could be asked for has been. A turn that needs another's reply
    awaits that one's `asyncio.Task`.
    """
    results = []
    for result in await asyncio.gather(*turns, return_exceptions=True):
        if isinstance(result, BaseException):
            raise result
        results.append(result)
    return results


def relay_digest(cell: Condition, models: Mapping[str, Model]) -> str:
    """Tells apart cells whose models or prompts begin alike, or they would share first draws."""
    relay = [models[name] for name in cell.relay]
    described = [[it.backend, it.model, it.revision, it.base_url, it.settings] for it in relay]
    own = digest(described)[:16] if len(relay) > 1 else ""
    return digest([own, cell.template, *cell.later_templates])[:16] if cell.later_templates else own


def works_by_cell(name: str, design: Experiment, units: int, turns: int) -> Iterator[Work]:
    """A kind's `works`, if each of its cells has so many units of at most so many turns."""
    for cell in design.cells():
        own = design.with_tests({}).with_cells((cell,))
        yield Work(f"turns-{cell.model}", name, own, turns, units, cell=cell)


def numbered_units(
    work: Work, batch: Batch, take_turns: Callable[[Any, Turns], Awaitable[None]]
) -> list[Unit[Collected]]:
    """The `units` of such a kind, named 1, 2 and so on, or as a recorded model's table has them.

    `take_turns(design, turns)` runs one.
    """
    cell = work.cell
    assert cell
    relay = relay_digest(cell, batch.models)

    async def run(unit: str, replies: ReplySource) -> Collected:
        turns = Turns(replies, work.experiment, cell, unit, relay)
        await take_turns(work.design, turns)
        return turns.collected()

    recorded = dict.fromkeys(row["unit"] for row in batch.models[cell.relay[0]].transcripts)
    return [
        partial(run, unit) for unit in recorded or map(str, range(work.start + 1, work.stop + 1))
    ]
