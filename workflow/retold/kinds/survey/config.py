"""Resolves a survey: its items, its kind of answer, its crossed factors and its contrasts."""

from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from retold.kinds.survey.contrasts_config import resolve_contrast
from retold.kinds.survey.design import (
    FIRST,
    AnswerKind,
    FollowUp,
    RecordedAnswer,
    SurveyExperiment,
    Wording,
)
from retold.kinds.survey.recorded import read_recorded
from retold.kinds.survey.sheets import option_column, read_wordings
from retold.migrations.sheets import sheets_as_drawn
from retold.reading.yaml_file import KeyPath
from retold.study.conditions import resolve_conditions
from retold.study.materials import Materials

DEFAULT_REPEATS = 20


def resolve(name: str, entry: dict[str, Any], materials: Materials) -> SurveyExperiment:
    at = ("experiments", name)
    answer = _answer(entry["answer"], (*at, "answer"), materials)
    read = partial(read_wordings, labels=answer.labels)
    allows = ("options",) if answer.form == "choice" else ()
    prompts = entry.get("prompts", ["item"])
    conditions = resolve_conditions(entry, at, materials, prompts, ("text",), allows)
    with sheets_as_drawn(name, materials.sources.directory):
        wordings = materials.file(entry["items"], (*at, "items"), read) or ()
        recorded = {
            cell.model: _recorded(cell.model, wordings, answer, materials)
            for cell in conditions
            if materials.is_recorded(cell.model)
        }
    design = SurveyExperiment(
        wordings=wordings,
        conditions=conditions,
        repeats=int(entry.get("repeats", DEFAULT_REPEATS)),
        answer=answer,
        counterbalance=entry.get("counterbalance", False),
        pins_options=True,
        recorded=recorded,
        then=_follow_ups(entry.get("then", {}), (*at, "then"), materials),
    )
    if design.counterbalance:
        _check_movable(design, (*at, "counterbalance"), materials)
    elif "counterbalance" not in entry and any(cell.template for cell in conditions):
        design = replace(design, counterbalance=any(design.movable(it) > 1 for it in wordings))
    contrasts = {
        key: resolve_contrast(given, design, (*at, "contrasts", key), materials)
        for key, given in entry.get("contrasts", {}).items()
    }
    return replace(design, contrasts=contrasts)


def _recorded(
    model: str, wordings: tuple[Wording, ...], answer: AnswerKind, materials: Materials
) -> tuple[RecordedAnswer, ...]:
    def read(path: Path) -> tuple[RecordedAnswer, ...]:
        declared = materials.config.data["models"][model]
        # Items that failed to load would make every recorded answer look wrong.
        return read_recorded(path, wordings, answer, declared) if wordings else ()

    return materials.transcripts(model, read) or ()


def _follow_ups(given: dict[str, Any], at: KeyPath, materials: Materials) -> tuple[FollowUp, ...]:
    if FIRST in given:
        cause = f"'{FIRST}' is the name of the opening turn."
        materials.config.complain((*at, FIRST), cause, "Give this turn another name.")
    return tuple(
        FollowUp(
            name,
            turn["say"].strip(),
            _answer(turn["answer"], (*at, name, "answer"), materials) if "answer" in turn else None,
        )
        for name, turn in given.items()
    )


def _answer(given: str | dict[str, Any], at: KeyPath, materials: Materials) -> AnswerKind:
    if isinstance(given, str):
        return AnswerKind("number")
    if "measures" in given:
        own = given["measures"]
        parts = (_answer(it, (*at, "measures", label), materials) for label, it in own.items())
        return AnswerKind("measures", tuple(own), parts=tuple(parts))
    if "codebook" in given:
        own = given["codebook"]
        return AnswerKind("codebook", tuple(own), definitions=tuple(map(str.strip, own.values())))
    if "rating" in given:
        lowest, highest = map(int, given["rating"])
        if lowest >= highest:
            materials.config.complain(at, "The rating's ends are not in order.", "Write [1, 7].")
        return AnswerKind("rating", lowest=lowest, highest=highest)
    labels = tuple(str(label).strip() for label in given["choice"])
    if len({label.casefold() for label in labels} - {""}) < len(labels):
        materials.config.complain(at, "A choice is blank, or listed twice.", "List each once.")
    return AnswerKind("choice", labels)


def _check_movable(design: SurveyExperiment, at: KeyPath, materials: Materials) -> None:
    if design.answer.form != "choice":
        materials.config.complain(at, "Only choices can be counterbalanced.", "Remove this line.")
    elif fixed := next((it for it in design.wordings if not design.lists_options(it)), None):
        cause = f"The options of '{fixed.item}' are part of its text, so they cannot be moved."
        first = option_column(design.answer.labels[0])
        fix = f"Give each a column of its own ({first} and so on), or write {{options}} there."
        materials.config.complain(at, cause, fix)
