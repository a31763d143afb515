"""Resolves a survey: its items, its kind of answer, its crossed factors and its contrasts."""

from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from retold.kinds.survey.codebook.config import resolve_coding
from retold.kinds.survey.columns import OBSERVED
from retold.kinds.survey.contrasts_config import resolve_contrast
from retold.kinds.survey.design import (
    FIRST,
    VERSION,
    AnswerKind,
    FollowUp,
    Respondent,
    SurveyExperiment,
)
from retold.kinds.survey.recorded import Recorded, read_recorded
from retold.kinds.survey.respondents import read_respondents
from retold.kinds.survey.sheets import option_column, read_wordings
from retold.migrations.sheets import sheets_as_drawn
from retold.reading.values import as_name
from retold.reading.yaml_file import KeyPath
from retold.study.conditions import resolve_conditions
from retold.study.materials import Materials
from retold.study.templates import placeholders, template_faults

DEFAULT_REPEATS = 20
LONGEST_CONVERSATION = 500
# The sheet's own columns, and what a contrast may name beside the columns of `answers`.
NO_FACTORS = {*OBSERVED["answers"], "reversed", "prompt", "persona", "people"} - {VERSION, "scale"}


def resolve(name: str, entry: dict[str, Any], materials: Materials) -> SurveyExperiment:
    at = ("experiments", name)
    answer = _answer(entry["answer"], (*at, "answer"), materials)
    then = _follow_ups(entry.get("then", {}), answer, (*at, "then"), materials)
    factors = _factors(entry.get("factors", []), (*at, "factors"), materials)
    fills = sorted({it for turn in then for it in placeholders(turn.say)} - {"text", "options"})
    read = partial(read_wordings, answer=answer, factors=factors, fills=fills)
    allows = ("options",) if answer.choices else ()
    prompts = entry.get("prompts", ["item"])
    conditions = resolve_conditions(entry, at, materials, prompts, ("text",), allows)
    respondents = _respondents(entry.get("respondents"), (*at, "respondents"), materials)
    with sheets_as_drawn(name, materials.sources.directory):
        design = SurveyExperiment(
            wordings=materials.file(entry["items"], (*at, "items"), read) or (),
            conditions=conditions,
            repeats=int(entry.get("repeats", 1 if "respondents" in entry else DEFAULT_REPEATS)),
            answer=answer,
            counterbalance=entry.get("counterbalance", False),
            pins_options=True,
            factors=factors or (VERSION,),
            then=then,
            respondents=respondents,
            conversation=entry.get("conversation", "each"),
        )
        design = _with_recorded(design, prompts, materials)
    if design.counterbalance:
        _check_movable(design, (*at, "counterbalance"), materials)
    elif "counterbalance" not in entry and any(cell.template for cell in conditions):
        can_move = any(design.movable(it) > 1 for it in design.wordings)
        design = replace(design, counterbalance=can_move)
    _check_length(design, (*at, "conversation"), materials)
    contrasts = {
        key: resolve_contrast(given, design, (*at, "contrasts", key), materials)
        for key, given in entry.get("contrasts", {}).items()
    }
    return replace(design, contrasts=contrasts, coding=resolve_coding(design, entry, at, materials))


def _with_recorded(
    design: SurveyExperiment, prompts: list[str], materials: Materials
) -> SurveyExperiment:
    written = materials.config.data.get("prompts", {})
    asked = [*(it.template for it in design.conditions), *(written.get(it, "") for it in prompts)]

    def read(model: str, path: Path) -> Recorded:
        declared = materials.config.data["models"][model]
        # Items that failed to load would make every recorded answer look wrong.
        return read_recorded(path, design, declared, asked) if design.wordings else Recorded()

    tables = {
        it.model: materials.transcripts(it.model, partial(read, it.model)) or Recorded()
        for it in design.conditions
        if materials.is_recorded(it.model)
    }
    return replace(
        design,
        recorded={model: it.answers for model, it in tables.items()},
        left_out={model: it.left_out for model, it in tables.items() if it.left_out},
    )


def _factors(given: list[str], at: KeyPath, materials: Materials) -> tuple[str, ...]:
    """Empty if `version` is the only one. A column `condition` is read as `version`."""
    factors = dict.fromkeys(
        VERSION if as_name(it) in ("condition", VERSION) else it for it in given
    )
    for factor in (it for it in factors if as_name(it) in NO_FACTORS):
        cause = f"A factor cannot be called '{factor}', which means something else in a survey."
        fix = "List only columns of the sheet here. If it is one, give it another name."
        materials.config.complain(at, cause, fix)
    usable = tuple(it for it in factors if as_name(it) not in NO_FACTORS)
    return () if usable == (VERSION,) else usable


def _respondents(
    given: dict[str, str] | None, at: KeyPath, materials: Materials
) -> tuple[Respondent, ...]:
    if not given:
        return ()
    persona = given["persona"].strip()
    faults = template_faults("The persona", persona, allows=placeholders(persona))
    if not placeholders(persona):
        fix = "Put a column's name in braces where its cell belongs, as in {age}."
        faults = faults or [("The persona names no column, so all respondents are alike.", fix)]
    for cause, fix in faults:
        materials.config.complain((*at, "persona"), cause, fix)
    read = partial(read_respondents, persona=persona)
    return () if faults else materials.file(given["table"], (*at, "table"), read) or ()


def _check_length(design: SurveyExperiment, at: KeyPath, materials: Materials) -> None:
    turns = len({it.item for it in design.wordings}) * len(design.turns)
    is_called = any(cell.template for cell in design.conditions)
    if design.conversation == "one" and is_called and turns > LONGEST_CONVERSATION:
        cause = f"One conversation would have {turns:,} turns, and each is sent all before it."
        fix = f"Keep to {LONGEST_CONVERSATION}, or write `conversation: each`."
        materials.config.complain(at, cause, fix)


def _follow_ups(
    given: dict[str, Any], answer: AnswerKind, at: KeyPath, materials: Materials
) -> tuple[FollowUp, ...]:
    if FIRST in given:
        cause = f"'{FIRST}' is the name of the opening turn."
        materials.config.complain((*at, FIRST), cause, "Give this turn another name.")
    for name, turn in given.items():
        # Any other name in braces is a column of the sheet.
        known = placeholders(turn["say"]) - (set() if answer.choices else {"options"})
        for cause, fix in template_faults(f"The turn '{name}'", turn["say"], allows=known):
            materials.config.complain((*at, name, "say"), cause, fix)
    return tuple(
        FollowUp(
            name,
            turn["say"].strip(),
            _answer(turn["answer"], (*at, name, "answer"), materials) if "answer" in turn else None,
        )
        for name, turn in given.items()
        if name != FIRST
    )


def _answer(given: str | dict[str, Any], at: KeyPath, materials: Materials) -> AnswerKind:
    if isinstance(given, str):
        return AnswerKind("number")
    if "measures" in given:
        own = given["measures"]
        if len({as_name(label) for label in own} - {""}) < len(own):
            materials.config.complain(at, "A label is blank, or listed twice.", "List each once.")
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
    if not design.answer.choices:
        materials.config.complain(at, "Only choices can be counterbalanced.", "Remove this line.")
    elif fixed := next((it for it in design.wordings if not design.lists_options(it)), None):
        cause = f"The options of '{fixed.item}' are part of its text, so they cannot be moved."
        first = option_column(design.answer.choices[0])
        fix = f"Give each a column of its own ({first} and so on), or write {{options}} there."
        materials.config.complain(at, cause, fix)
