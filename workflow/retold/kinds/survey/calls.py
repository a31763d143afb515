"""Each repeat of each version of an item is a fresh conversation."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import cast

from msgspec.structs import replace

from retold.answers.forms import Choice, Form, Number, Rating
from retold.calls.records import Identity, ReplySource
from retold.calls.running import Unit
from retold.collecting.batches import Batch, Work
from retold.collecting.rows import Collected, Response
from retold.collecting.turns import Turns, as_read
from retold.kinds.survey.design import SurveyExperiment, Wording
from retold.kinds.survey.recorded import cell_value
from retold.kinds.survey.tasks import ItemTask
from retold.study.records import Model, Study
from retold.study.templates import fill


def works(name: str, design: SurveyExperiment, study: Study) -> Iterator[Work]:
    for cell in design.conditions:
        recorded = {model: rows for model, rows in design.recorded.items() if model == cell.model}
        own = replace(design.with_tests({}), conditions=(cell,), recorded=recorded)
        count = 1 if recorded else len(design.wordings) * design.repeats
        yield Work(f"survey-{cell.model}", name, own, 1, count)


def units(work: Work, batch: Batch, directory: Path) -> list[Unit[Collected]]:
    design = work.design
    assert isinstance(design, SurveyExperiment)
    if design.recorded:
        return [partial(replay, work.experiment, design, batch.models)]
    # Repeat by repeat, so that a model which changes during the run meets every version alike.
    places = (divmod(number, len(design.wordings)) for number in range(work.start, work.stop))
    return [
        partial(ask_item, work.experiment, design, design.wordings[at], repeat + 1)
        for repeat, at in places
    ]


def task_for(design: SurveyExperiment, wording: Wording, repeat: int) -> ItemTask:
    """Counterbalancing moves the options on by one place at each repeat."""
    labels = design.labels_of(wording)
    moving = design.moving(wording)
    order = tuple((at + repeat - 1) % moving if at < moving else at for at in range(len(labels)))
    # An option with a text takes the label of its place. One that is only a label moves with it.
    shown = labels if wording.options else tuple(labels[option] for option in order)
    answer, form = design.answer, cast(Form, Number())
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
    experiment: str, design: SurveyExperiment, wording: Wording, repeat: int, replies: ReplySource
) -> Collected:
    (cell,), task = design.conditions, task_for(design, wording, repeat)
    place: Identity = {"item": wording.item, "version": wording.version, "repeat": repeat}
    versions = [it for it in design.wordings if it.item == wording.item]
    taken = (repeat - 1) * len(versions) + versions.index(wording)
    turns = Turns(replies, experiment, cell, wording.item, taken)
    response = await turns.take(item_prompt(cell.template, task), task=task, place=place)
    response = replace(response, question=wording.item)
    details = place | {"p_outside": response.p_outside, **_chances(response, task)}
    return Collected([replace(response, details=details | response.details)])


async def replay(
    experiment: str, design: SurveyExperiment, models: Mapping[str, Model], _: ReplySource
) -> Collected:
    """Every recorded answer, whatever `repeats` says. Its labels are those of the sheet."""
    ((model, answers),) = design.recorded.items()
    tasks = {(it.item, it.version): task_for(design, it, 1) for it in design.wordings}
    collected, turns = Collected(), Counter[str]()
    for answer in answers:
        turns[answer.item] += 1
        response = Response(
            experiment=experiment,
            model=model,
            role=ItemTask.role,
            status="ok" if answer.text else "empty",
            problem=None if answer.text else "empty",
            text=answer.text,
            unit=answer.item,
            speaker=model,
            turn=turns[answer.item],
            participant=answer.participant or None,
            options=tasks[answer.item, answer.version].options,
            question=answer.item,
            answered_by=models[model].model,
            decoding="recorded",
            details={
                "item": answer.item,
                "version": answer.version,
                "repeat": answer.repeat,
                "participant": answer.participant or None,
            },
        )
        value = cell_value(answer.text, design.answer, models[model].settings.get("missing"))
        if value is None:
            response = as_read(response, tasks[answer.item, answer.version])
        elif isinstance(value, str):
            response = replace(response, problem=value)
        else:
            read = {"value": f"{value:.15g}", "number": value}
            response = replace(response, answer=f"{value:.15g}", details=response.details | read)
        collected.responses.append(response)
    return collected


def _chances(reply: Response, task: ItemTask) -> dict[str, str]:
    """By the sheet's labels, wherever their options were shown."""
    chances = reply.probabilities or {}
    if chances and task.order:
        shown = sorted(zip(task.order, task.labels, strict=True))
        chances = {task.answer.labels[option]: chances[label] for option, label in shown}
    rounded = {label: round(chance, 6) for label, chance in chances.items()}
    return {"probabilities": json.dumps(rounded, ensure_ascii=False)} if chances else {}
