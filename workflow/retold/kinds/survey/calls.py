"""Each repeat of each version of an item is a fresh conversation."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from msgspec.structs import asdict, replace

from retold.answers.forms import Choice, Form, Number, Rating
from retold.calls.records import Identity, ReplySource
from retold.calls.running import Unit
from retold.collecting.batches import Batch, Work
from retold.collecting.rows import Collected, Response
from retold.collecting.turns import Turns
from retold.kinds.survey.design import SurveyExperiment, Wording
from retold.kinds.survey.recorded import cell_value
from retold.kinds.survey.tasks import ItemTask
from retold.reading.transcripts import RecordedRow
from retold.study.records import Model, Study
from retold.study.templates import fill


def works(name: str, design: SurveyExperiment, study: Study) -> Iterator[Work]:
    for cell in design.conditions:
        recorded = {model: rows for model, rows in design.recorded.items() if model == cell.model}
        own = replace(design.with_tests({}), conditions=(cell,), recorded=recorded)
        count = len(design.wordings) * design.repeats
        yield Work(f"survey-{cell.model}", name, own, 1, count, cell=cell)


def units(work: Work, batch: Batch, directory: Path) -> list[Unit[Collected]]:
    design = work.design
    assert isinstance(design, SurveyExperiment)
    if design.recorded:
        return [partial(replay, work.experiment, design, batch.models)]
    # Repeat by repeat, so that a model which changes during the run meets every version alike.
    places = (divmod(number, len(design.wordings)) for number in range(work.start, work.stop))
    # An item's turns are its versions, repeat by repeat.
    versions, places_in_item = Counter[str](), []
    for wording in design.wordings:
        versions[wording.item] += 1
        places_in_item.append(versions[wording.item])

    async def ask(repeat: int, at: int, replies: ReplySource) -> Collected:
        wording = design.wordings[at]
        task = task_for(design, wording, repeat + 1)
        turn = repeat * versions[wording.item] + places_in_item[at]
        return Collected([await ask_item(work.experiment, design, task, repeat + 1, turn, replies)])

    return [partial(ask, repeat, at) for repeat, at in places]


def task_for(design: SurveyExperiment, wording: Wording, repeat: int) -> ItemTask:
    """Counterbalancing moves the options on by one place at each repeat."""
    labels = design.labels_of(wording)
    moving = design.moving(wording)
    order = tuple((at + repeat - 1) % moving if at < moving else at for at in range(len(labels)))
    # An option with a text takes the label of its place. One that is only a label moves with it.
    shown = labels if wording.options else tuple(labels[option] for option in order)
    answer = design.answer
    form: Form = Number()
    if answer.form == "choice":
        form = Choice(shown, tuple(wording.options[it] for it in order if wording.options))
    elif answer.form == "rating":
        form = Rating(answer.lowest, answer.highest)
    return ItemTask(wording, answer, order, form=form)


def item_prompt(template: str, task: ItemTask) -> str:
    wording = task.wording
    listing = " or ".join(task.labels)
    if wording.options:
        pairs = zip(task.labels, task.order, strict=True)
        listing = "\n".join(f"{label}. {wording.options[option]}" for label, option in pairs)
    text = wording.text.replace("{options}", listing) if task.order else wording.text
    if wording.options and "{options}" not in wording.text + template:
        text += f"\n\n{listing}"
    return fill(template, text=text, options=listing)


async def ask_item(
    experiment: str,
    design: SurveyExperiment,
    task: ItemTask,
    repeat: int,
    turn: int,
    replies: ReplySource,
) -> Response:
    (cell,), wording = design.conditions, task.wording
    place: Identity = {"item": wording.item, "version": wording.version, "repeat": repeat}
    turns = Turns(replies, experiment, cell, wording.item)
    row = await turns.take(item_prompt(cell.template, task), task=task, place=place, number=turn)
    return replace(row, details={"question": wording.item} | _chances(row, task) | row.details)


def recorded_rows(design: SurveyExperiment, model: str) -> Iterator[RecordedRow]:
    return (asdict(it) | {"participant": it.participant or None} for it in design.recorded[model])


async def replay(
    experiment: str, design: SurveyExperiment, models: Mapping[str, Model], replies: ReplySource
) -> Collected:
    """Every recorded answer, whatever `repeats` says. Its labels are those of the sheet."""
    ((model, answers),) = design.recorded.items()
    tasks = {(it.item, it.version): task_for(design, it, 1) for it in design.wordings}
    collected, turns = Collected(), Counter[str]()
    for it in answers:
        turns[it.item] += 1
        task = tasks[it.item, it.version]
        row = await ask_item(experiment, design, task, it.repeat, turns[it.item], replies)
        # A cell may hold what no reply would, such as a code for a missing answer.
        value = cell_value(it.text, design.answer, models[model].settings.get("missing"))
        if isinstance(value, str):
            row = replace(row, answer=None, problem=value, details={"question": it.item})
        elif value is not None:
            read = {"value": f"{value:.15g}", "number": value}
            row = replace(row, answer=read["value"], problem=None, details=row.details | read)
        collected.responses.append(row)
    return collected


def _chances(reply: Response, task: ItemTask) -> dict[str, str]:
    """By the sheet's labels, wherever their options were shown."""
    chances = reply.probabilities or {}
    if chances and task.order:
        shown = sorted(zip(task.order, task.labels, strict=True))
        chances = {task.answer.labels[option]: chances[label] for option, label in shown}
    rounded = {label: round(chance, 6) for label, chance in chances.items()}
    return {"probabilities": json.dumps(rounded, ensure_ascii=False)} if chances else {}
