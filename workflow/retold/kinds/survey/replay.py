"""Recorded answers as replies, whatever `repeats` says. Their labels are those of the sheet."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from msgspec.structs import replace

from retold.answers.reading import Reading, read_answer
from retold.calls.records import Identity, ReplySource
from retold.collecting.batches import Work
from retold.collecting.rows import Collected, Response
from retold.kinds.survey.design import RecordedAnswer, SurveyExperiment
from retold.kinds.survey.recorded import cell_value, kind_in
from retold.kinds.survey.tasks import ItemTask, task_for
from retold.study.records import Model

# A questionnaire of 50 items that 20,000 people took would not fit in one job's memory.
ANSWERS_AT_ONCE = 100_000


def recorded_works(
    name: str, design: SurveyExperiment, answers: Sequence[RecordedAnswer]
) -> Iterator[Work]:
    """Each has some of the answers, and as its material how many each item had before them."""
    (cell,), before = design.conditions, Counter[str]()
    for start in range(0, len(answers), ANSWERS_AT_ONCE):
        own = tuple(answers[start : start + ANSWERS_AT_ONCE])
        part = replace(design, recorded={cell.model: own})
        yield Work(f"survey-{cell.model}", name, part, len(own), 1, 0, cell, dict(before))
        before.update(it.item for it in own)


async def replay(work: Work, models: Mapping[str, Model], replies: ReplySource) -> Collected:
    design = work.design
    assert isinstance(design, SurveyExperiment)
    (cell,), taken = design.conditions, Counter[str](work.material)
    model, wordings = models[cell.model], {(it.item, it.version): it for it in design.wordings}

    @cache
    def read(item: str, version: str, turn: str, measure: str, text: str) -> Response:
        task = task_for(design, wordings[item, version], 1, turn)
        row = Response(
            *(work.experiment, cell.model, ItemTask.role, "ok" if text else "empty", text),
            condition=cell.name,
            unit=item,
            speaker=cell.model,
            options=task.options,
            problem=None if text else "empty",
            answered_by=model.model,
            decoding="recorded",
            details={"question": item},
        )
        # A cell may hold what no reply would, such as a code for a missing answer.
        value = cell_value(text, kind_in(design, turn, measure), model.settings.get("missing"))
        if isinstance(value, str):
            return replace(row, problem=value)
        if value is not None:
            return task.with_readings(row, {measure: Reading(value)})
        if text and measure and (form := task.form_of(measure)):
            return task.with_readings(row, {measure: read_answer(text, form)})
        return task.read(row)

    numbers, rows = {turn: number for number, turn in enumerate(design.turns, 1)}, []
    for it in design.recorded[cell.model]:
        taken[it.item] += 1
        place: Identity = {"item": it.item, "version": it.version, "repeat": it.repeat}
        if numbers[it.turn] > 1:
            place["turn"] = numbers[it.turn]
        if it.measure:
            place["measure"] = it.measure
        row = read(it.item, it.version, it.turn, it.measure, it.text)
        who = it.participant or None
        rows.append(replace(row, turn=taken[it.item], place=place, participant=who))
    return Collected(rows)
