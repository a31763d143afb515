"""A survey's conversations: one for each asking of an item, or one for all the items."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from retold.answers.forms import Choice
from retold.calls.records import Identity, Message, ReplySource
from retold.calls.running import Unit
from retold.collecting.batches import Batch, Work
from retold.collecting.rows import Collected, Response
from retold.collecting.turns import Turns
from retold.core.files import digest
from retold.kinds.survey.design import Respondent, SurveyExperiment, Wording
from retold.kinds.survey.replay import recorded_works, replay
from retold.kinds.survey.sheets import name_key
from retold.kinds.survey.simulation import Setting
from retold.kinds.survey.tasks import ItemTask, task_for
from retold.study.records import Study
from retold.study.templates import fill

NOBODY = Respondent("", "")


def works(name: str, design: SurveyExperiment, study: Study) -> Iterator[Work]:
    for cell in design.conditions:
        own = replace(design.with_tests({}), conditions=(cell,), recorded={}, coding=None)
        if cell.model in design.recorded:
            yield from recorded_works(name, own, design.recorded[cell.model])
            continue
        lists = item_lists(design)
        calls = len(lists[0]) * len(design.turns)
        yield Work(f"survey-{cell.model}", name, own, calls, len(lists) * design.askings, cell=cell)


def units(work: Work, batch: Batch, directory: Path) -> list[Unit[Collected]]:
    design = work.design
    assert isinstance(design, SurveyExperiment)
    if design.recorded:
        return [partial(replay, work, batch.models)]
    survey = Conversations(work.experiment, design, batch.seed)
    return [partial(survey.hold, number) for number in range(work.start, work.stop)]


def task_of(design: SurveyExperiment, wording: Wording, reply: Response) -> ItemTask:
    """The task that this reply to the wording answered, with its options as they were shown."""
    place, names = reply.place, [it.name for it in design.respondents]
    asking = int(place["repeat"]) + (
        names.index(str(place["respondent"])) if "respondent" in place else 0
    )
    turn = [*design.turns][int(place.get("turn", 1)) - 1]
    return task_for(design, wording, asking if reply.key else 1, turn)


def item_lists(design: SurveyExperiment) -> list[tuple[Wording, ...]]:
    """The wordings that each conversation of one asking holds.

    With all items in one, it holds one version of each: the versions rotate as in a Latin square.
    """
    if design.conversation == "each":
        return [(it,) for it in design.wordings]
    versions = defaultdict(list)
    # By name, so that sorting the sheet changes no conversation.
    for wording in sorted(design.wordings, key=lambda it: (it.item, it.version)):
        versions[wording.item].append(wording)
    return [
        tuple(own[(at + shift) % len(own)] for at, own in enumerate(versions.values()))
        for shift in range(max(map(len, versions.values())))
    ]


class Sitting(NamedTuple):
    """One conversation, before it is held."""

    wordings: Sequence[Wording]
    # What tells its calls from those of any other, beside their items.
    place: Identity
    unit: str
    participant: str
    # How many turns its unit has had before it.
    turns_before: int


class Conversations:
    """Those of one cell. They are numbered repeat by repeat, so that a model which changes during
    the run meets every version alike."""

    def __init__(self, experiment: str, design: SurveyExperiment, seed: int) -> None:
        self._experiment, self._design, self._seed = experiment, design, seed
        (self._cell,) = design.conditions
        self._lists, self._respondents = item_lists(design), design.respondents or (NOBODY,)
        levels = (it for w in design.wordings for it in (w.version, *dict(w.levels).values()))
        names = self._cell.prompt, self._cell.persona
        self._setting = Setting(names, frozenset(map(name_key, set(levels))))
        # Each is the same for many repeats.
        self._moving, self._questions = cache(design.moving), cache(self._questions_on)

    @cached_property
    def _places_in_item(self) -> list[tuple[int, int]]:
        """For each wording, how many of its item's come before it, and how many there are."""
        seen, before = Counter[str](), []
        for wording in self._design.wordings:
            before.append((wording.item, seen[wording.item]))
            seen[wording.item] += 1
        return [(count, seen[item]) for item, count in before]

    def _sitting(self, asking: int, at: int, respondent: Respondent, repeat: int) -> Sitting:
        who, wordings = respondent.name, self._lists[at]
        place: Identity = {"repeat": repeat} | ({"respondent": who} if who else {})
        if self._design.conversation == "each":
            before, versions = self._places_in_item[at]
            turns = (asking * versions + before) * len(self._design.turns)
            return Sitting(wordings, place, wordings[0].item, who, turns)
        number = (repeat - 1) * len(self._lists) + at + 1
        name = f"conversation {number}"
        order = sorted(wordings, key=lambda it: digest([self._seed, who, number, it.item]))
        unit = f"{who}, {name}" if who else name
        return Sitting(order, place | {"conversation": number}, unit, who or name, 0)

    async def hold(self, number: int, replies: ReplySource) -> Collected:
        """An item's turns end at a reply that is refused, cut short or empty. That turn is left out
        of what later items are sent."""
        design, cell = self._design, self._cell
        asking, at = divmod(number, len(self._lists))
        repeats, person = divmod(asking, len(self._respondents))
        respondent = self._respondents[person]
        sitting = self._sitting(asking, at, respondent, repeats + 1)
        if respondent.persona:
            system = "\n\n".join(filter(None, (cell.system_message, respondent.persona)))
            cell = replace(cell, system_message=system)
        # A respondent is the same in every cell, and a conversation is not.
        who = respondent.name or (sitting.participant and f"{cell.model}/{cell.name}/{number}")
        turns = Turns(replies, self._experiment, cell, sitting.unit)
        rows, history, last = list[Response](), list[Message](), list[Response]()
        for order, wording in enumerate(sitting.wordings, 1):
            setting = self._setting._replace(who=who)
            place = {"item": wording.item, "version": wording.version} | sitting.place
            details = {"question": wording.item} | (
                {"order": order} if "conversation" in place else {}
            )
            shift = (repeats + person) % max(1, self._moving(wording))
            for turn, (task, said) in enumerate(self._questions(wording, shift), 1):
                task = replace(task, setting=setting)
                row = await turns.take(
                    (*history, said),
                    parents=last,
                    task=task,
                    place=place if turn == 1 else place | {"turn": turn},
                    number=sitting.turns_before + len(rows) + 1,
                )
                row = task.read(
                    replace(row, participant=sitting.participant or None, details=details)
                )
                rows.append(_with_chances(row, task))
                if row.status != "ok":
                    break
                history += said, Message("assistant", row.text)
                last = [row]
                if task.answers_item and design.then:
                    setting = setting._replace(previous=_main_value(row) or setting.previous)
        return Collected(rows)

    def _questions_on(self, wording: Wording, shift: int) -> list[tuple[ItemTask, Message]]:
        """Each turn's task and prompt, with the options moved on by `shift` places."""
        design = self._design
        tasks = [task_for(design, wording, shift + 1, name) for name in design.turns]
        templates = (self._cell.template, *(it.say for it in design.then))
        return [
            (task, Message("user", item_prompt(template, task, is_follow_up=turn > 0)))
            for turn, (task, template) in enumerate(zip(tasks, templates, strict=True))
        ]


def item_prompt(template: str, task: ItemTask, is_follow_up: bool = False) -> str:
    """An item's options are listed where {options} stands, or else after its text."""
    wording, labels = task.wording, task.item_labels
    listing = " or ".join(labels[option] for option in task.order)
    if wording.options:
        pairs = zip(labels, task.order, strict=False)
        listing = "\n".join(f"{label}. {wording.options[option]}" for label, option in pairs)
    text = wording.text.replace("{options}", listing) if task.order else wording.text
    if wording.options and not is_follow_up and "{options}" not in wording.text + template:
        text += f"\n\n{listing}"
    return fill(template, **dict(wording.fills), text=text, options=listing)


def _main_value(row: Response) -> str | None:
    first = next(iter(row.details.get("measures", {}).values()), row.details)
    return first.get("value")


def _with_chances(row: Response, task: ItemTask) -> Response:
    """By the sheet's labels, wherever their options were shown. The probabilities of a first word
    that was no answer say nothing of the options."""
    chances = row.probabilities
    if not chances or (row.problem and row.status == "ok"):
        return row
    if isinstance(task.form, Choice):
        shown = sorted(zip(task.order_of(""), task.form.labels, strict=True))
        chances = {task.answer.labels[option]: chances[label] for option, label in shown}
    rounded = {label: round(chance, 6) for label, chance in chances.items()}
    as_json = json.dumps(rounded, ensure_ascii=False)
    return replace(row, details=row.details | {"probabilities": as_json})
