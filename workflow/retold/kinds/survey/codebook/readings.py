"""Which replies go to a coder, and what its codes make of them."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from retold.answers.forms import Choice
from retold.checking.records import NO_ANSWER
from retold.collecting.rows import SET_ASIDE, Response
from retold.kinds.survey.calls import task_of
from retold.kinds.survey.codebook.coder import Asked
from retold.kinds.survey.codebook.design import LLM, Coding
from retold.kinds.survey.codebook.recorded import matching_label
from retold.kinds.survey.design import SurveyExperiment
from retold.kinds.survey.tasks import ItemTask
from retold.tables.kind_jobs import Reading

UNCODED = "the coder gave no code"


class ToRead(NamedTuple):
    """A reply with a lone value, in a survey that has a coder or recorded codes."""

    reply: Response
    task: ItemTask
    coding: Coding
    # What it was given elsewhere, by the name of each model, and of each person.
    by_models: dict[str, str | None]
    by_people: dict[str, str]

    @property
    def is_open(self) -> bool:
        return self.task.answer.form == "codebook"

    @property
    def question(self) -> str:
        return self.task.wording.text if self.is_open and self.coding.shows_question else ""

    @property
    def own_label(self) -> str | None:
        """A recorded table may hold a code in place of the reply."""
        is_cell = self.is_open and not self.reply.key
        return matching_label(self.reply.text, self.task.answer) if is_cell else None

    @property
    def asked(self) -> Asked | None:
        """None unless the study's llm coder must read it."""
        kind, template = self.task.answer, self.coding.template
        wanted = self.is_open or (self.coding.reads_invalid and self.reply.problem)
        if not (template and wanted) or self.by_models or self.own_label:
            return None
        form = self.task.form_of("") or Choice(kind.labels, kind.definitions)
        return Asked(template, self.reply.text, self.question, form, self.is_open)

    def reading(self, by_llm: Mapping[Asked, str | None]) -> Reading:
        reply, kind, people = self.reply, self.task.answer, self.by_people
        coder, label = None, self.own_label
        if asked := self.asked:
            coder, label = LLM, by_llm[asked]
        elif self.by_models and not label and (self.is_open or reply.problem):
            coder, label = next(iter(self.by_models.items()))
        elif self.is_open and not label:
            # With no model's codes to correct, a person's are the answers.
            label, people = next(iter(people.values()), None), {}
        label = None if label == NO_ANSWER else label
        details = self.task.columns(label) if label else {}
        details |= {"read_by": coder} if coder and (label or self.is_open) else {}
        if not self.is_open:
            problem = None if label else reply.problem
            return Reading(label or reply.answer, problem, reply.options, details, people)
        shown: dict[str, object] = {
            "codebook": dict(zip(kind.labels, kind.definitions, strict=True))
        }
        shown |= {"question": self.question} if self.question else {}
        options = json.dumps(shown, ensure_ascii=False)
        return Reading(label, None if label else UNCODED, options, details, people)


def is_readable(reply: Response, is_open: bool) -> bool:
    """A refusal that the provider marked is an open answer like any other, if it has words."""
    whole = reply.status == "ok" or (is_open and reply.status == "refused" and bool(reply.text))
    return whole and not (reply.problem or "").startswith(SET_ASIDE)


def task_finder(experiments: Mapping[str, SurveyExperiment]) -> Callable[[Response], ItemTask]:
    wordings = {
        (name, it.item, it.version): it
        for name, design in experiments.items()
        for it in design.wordings
    }

    def task_for(reply: Response) -> ItemTask:
        place = reply.experiment, str(reply.place["item"]), str(reply.place["version"])
        return task_of(experiments[reply.experiment], wordings[place], reply)

    return task_for


def to_read(
    experiments: Mapping[str, SurveyExperiment], replies: Sequence[Response]
) -> Iterator[tuple[int, ToRead]]:
    """Each with its place among the replies."""
    recorded = {
        (name, own.model, own.human, own.coder): {
            (it.item, it.version, it.repeat, it.turn): it.label for it in own.codes
        }
        for name, design in experiments.items()
        if design.coding
        for own in design.coding.recorded
    }
    task_for = task_finder(experiments)
    for at, reply in enumerate(replies):
        if not (design := experiments.get(reply.experiment)) or not design.coding:
            continue
        task = task_for(reply)
        if task.answer.parts or not is_readable(reply, task.answer.form == "codebook"):
            continue
        place = task.wording.item, task.wording.version, int(reply.place["repeat"]), task.turn
        by_models, by_people = (
            {
                it.coder: recorded[reply.experiment, reply.model, human, it.coder].get(place)
                for it in design.coding.of(reply.model, human)
            }
            for human in (False, True)
        )
        coded = {name: label for name, label in by_people.items() if label}
        yield at, ToRead(reply, task, design.coding, by_models, coded)
