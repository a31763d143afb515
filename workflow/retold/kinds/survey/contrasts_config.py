"""Resolves a survey's contrast against its design."""

from collections.abc import Callable
from functools import partial
from typing import Any

from retold.errors import suggest
from retold.kinds.survey.contrasts import MEAN, RANK, VersionContrast
from retold.kinds.survey.design import AnswerKind, SurveyExperiment
from retold.kinds.survey.sheets import name_key
from retold.reading.yaml_file import KeyPath
from retold.study.conditions import resolve_hypothesis
from retold.study.materials import Materials


def resolve_contrast(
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
