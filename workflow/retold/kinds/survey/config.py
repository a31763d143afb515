"""Resolves a survey: its items, its kind of answer, its crossed factors and its contrasts."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from retold.errors import suggest
from retold.kinds.survey.design import (
    MEAN,
    RANK,
    AnswerKind,
    RecordedAnswer,
    SurveyExperiment,
    VersionContrast,
    Wording,
)
from retold.kinds.survey.recorded import read_recorded
from retold.kinds.survey.sheets import name_key, option_column, read_wordings
from retold.migrations.sheets import sheets_as_drawn
from retold.reading.yaml_file import KeyPath
from retold.study.conditions import resolve_conditions, resolve_hypothesis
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
    )
    if design.counterbalance:
        _check_movable(design, (*at, "counterbalance"), materials)
    elif "counterbalance" not in entry and any(cell.template for cell in conditions):
        design = replace(design, counterbalance=any(design.movable(it) > 1 for it in wordings))
    contrasts = {
        key: _contrast(given, design, (*at, "contrasts", key), materials)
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


def _answer(given: str | dict[str, list[Any]], at: KeyPath, materials: Materials) -> AnswerKind:
    if isinstance(given, str):
        return AnswerKind("number")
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


def _contrast(
    entry: dict[str, Any], design: SurveyExperiment, at: KeyPath, materials: Materials
) -> VersionContrast:
    complain = partial(materials.config.complain, at)
    versions = {name_key(wording.version): wording.version for wording in design.wordings}
    named = [name_key(version) for side in ("focal", "reference") for version in entry[side]]
    unknown = [version for version in named if version not in versions]
    for version in unknown if versions else ():
        complain(f"No item has the version '{version}'.", suggest(version, versions))
    if len(set(named)) < len(named):
        complain("A version is named twice in the contrast.", "Keep it on one side.")
    focal, reference = (
        tuple(versions.get(name_key(version), "") for version in entry[side])
        for side in ("focal", "reference")
    )
    outcome = _outcome(entry.get("outcome", []), design.answer, complain)
    contrast = VersionContrast(focal, reference, outcome, resolve_hypothesis(entry))
    if not unknown and not design.items_of(contrast):
        fix = "Give the versions of one item the same name in the column `item`."
        complain("No item has a version on both sides of the contrast.", fix)
    return contrast


def _outcome(
    given: Any, answer: AnswerKind, complain: Callable[[str, str], None]
) -> tuple[str, ...]:
    named = [str(it).casefold() for it in (given if isinstance(given, list) else [given])]
    if answer.form != "choice":
        if named not in ([], [RANK], [MEAN]):
            fix = f"Remove `outcome`, or write {RANK} or {MEAN}."
            complain(f"A {answer.form} is its own outcome.", fix)
        return tuple(named)
    counted = tuple(label for label in answer.labels if label.casefold() in named)
    if not 0 < len(counted) == len(named) < len(answer.labels):
        fix = (
            f"Write `outcome: {answer.labels[0]}`, with one or some of {', '.join(answer.labels)}."
        )
        complain("The contrast must say which choice is counted.", fix)
    return counted
