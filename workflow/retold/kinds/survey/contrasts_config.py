"""Resolves a survey's contrast against its design."""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from retold.errors import suggest
from retold.kinds.survey.contrasts import (
    CORRECT,
    MEAN,
    RANK,
    Contrast,
    Levels,
)
from retold.kinds.survey.contrasts_layout import SCALE, Layout, sheet_level
from retold.kinds.survey.design import FIRST, VERSION, SurveyExperiment
from retold.kinds.survey.sheets import name_key
from retold.reading.yaml_file import KeyPath
from retold.study.conditions import resolve_hypothesis
from retold.study.materials import Materials
from retold.study.reach import CELL_FACTORS, cell_level

FORMS = ("reference", "against", "interaction", "trend")
# People's answers are those of a recorded model.
PEOPLE = "people"


class ContrastError(Exception):
    """Its arguments are the cause and the fix."""


def resolve_contrast(
    entry: dict[str, Any], design: SurveyExperiment, at: KeyPath, materials: Materials
) -> Contrast:
    # A sheet or a model that failed to load would make every contrast look wrong.
    if design.wordings and design.conditions:
        try:
            return _resolved(entry, design)
        except ContrastError as error:
            materials.config.complain(at, *error.args)
    return Contrast()


def _resolved(entry: dict[str, Any], design: SurveyExperiment) -> Contrast:
    _check_form(entry)
    known = _levels_by_factor(design)

    def levels(given: dict[str, Any]) -> Levels:
        factors = [_factor(name, known) for name in given]
        pairs = zip(factors, given.values(), strict=True)
        return tuple((it, _among(_as_list(own), known[it], it)) for it, own in pairs)

    where, outcome = dict(entry.get("where", {})), _as_list(entry.get("outcome", []))
    if SCALE in entry:
        where[SCALE] = entry[SCALE]
    contrast = Contrast(
        hypothesis=resolve_hypothesis(entry),
        against=float(entry["against"]) if "against" in entry else None,
        interaction=levels(entry.get("interaction", {})),
        trend=levels(entry.get("trend", {})),
        turn=_among([entry.get("turn", FIRST)], known["turn"], "turn")[0],
        where=levels(where),
    )
    if focal := entry.get("focal"):
        both = [*focal, *entry.get("reference", [])]
        ((factor, named),) = levels({entry.get("factor") or _sole_factor(design): both})
        sides = {"focal": named[: len(focal)], "reference": named[len(focal) :]}
        contrast = replace(contrast, factor=factor, **sides)
    factors = [*(it.factor for it in contrast.terms), *(it for it, _ in contrast.where)]
    factors += [it for it in ("turn", "measure") if it in entry]
    if twice := [it for it in factors if factors.count(it) > 1]:
        raise ContrastError(f"The contrast names the factor '{twice[0]}' twice.", "Name it once.")
    contrast = _with_measure(contrast, entry.get("measure"), design)
    layout = Layout(design, replace(contrast, outcome=_outcome(outcome, Layout(design, contrast))))
    _check_layout(layout, "factor" in entry)
    return layout.contrast


def _as_list(given: Any) -> list[Any]:
    return given if isinstance(given, list) else [given]


def _check_form(entry: dict[str, Any]) -> None:
    forms = [it for it in FORMS if it in entry]
    if len(forms) > 1:
        cause = f"The contrast has both `{forms[0]}` and `{forms[1]}`."
        raise ContrastError(cause, "Write a contrast for each.")
    if not forms or (forms == ["reference"] and "focal" not in entry):
        fix = "Give it `focal` and `reference`, or `against`, `interaction` or `trend`."
        raise ContrastError("The contrast does not say what it compares.", fix)
    allowed = forms == ["reference"] or (forms == ["against"] and "focal" in entry)
    if idle := [it for it in ("factor", "focal") if it in entry and not allowed]:
        fix = "Remove it. To use only some levels, write `where: {frame: [gain]}`."
        raise ContrastError(f"`{idle[0]}` has no meaning here, beside `{forms[0]}`.", fix)


def _levels_by_factor(design: SurveyExperiment) -> dict[str, list[str]]:
    levels = {
        **{it: [sheet_level(one, it) for one in design.wordings] for it in (VERSION, SCALE)},
        **{it: list(design.levels(it)) for it in design.factors},
        **{it: [cell_level(cell, it) for cell in design.conditions] for it in CELL_FACTORS},
        "turn": list(design.turns),
        "measure": [label for it in design.turns.values() for label in it.measures],
    }
    return {name: list(dict.fromkeys(filter(None, own))) for name, own in levels.items()}


def _sole_factor(design: SurveyExperiment) -> str:
    if VERSION in design.factors or not design.factors:
        return VERSION
    if design.factors[1:]:
        fix = f"Write `factor: {design.factors[0]}`, or another of {', '.join(design.factors)}."
        raise ContrastError("The contrast must say which factor it compares.", fix)
    return design.factors[0]


def _factor(name: str, known: dict[str, list[str]]) -> str:
    names = {PEOPLE: "model"} | {name_key(it): it for it in known}
    if name_key(name) not in names:
        fix = f"{suggest(name, known)} A column of the sheet must be listed under `factors`."
        raise ContrastError(f"There is no factor '{name}'.", fix)
    return names[name_key(name)]


def _among(given: Iterable[Any], known: Iterable[str], factor: str) -> tuple[str, ...]:
    """As the design spells them."""
    spelt = {name_key(it): it for it in known} | {it: it for it in known}
    found = []
    for level in map(str, given):
        if not (own := spelt.get(level) or spelt.get(name_key(level))):
            holder = "No item has" if factor == VERSION else "The experiment does not have"
            fix = suggest(level, known) if spelt else f"It has no {factor} at all."
            raise ContrastError(f"{holder} the {factor} '{level}'.", fix)
        found.append(own)
    if len(set(found)) < len(found):
        raise ContrastError(f"A {factor} is named twice in the contrast.", "Keep it on one side.")
    return tuple(found)


def _with_measure(contrast: Contrast, given: str | None, design: SurveyExperiment) -> Contrast:
    labels = list(design.turns[contrast.values[0][0]].measures)
    if given is not None:
        contrast = replace(contrast, measure=_among([given], filter(None, labels), "measure")[0])
    elif labels[1:] and "measure" not in contrast.named:
        fix = f"Write `measure: {labels[0]}`, or another of {', '.join(labels)}."
        raise ContrastError("The reply holds several values, so the contrast must name one.", fix)
    kinds = {design.turns[turn].measures.get(measure) for turn, measure in contrast.values}
    if None in kinds or len(kinds) > 1:
        cause = "The turns or measures that the contrast uses do not have the same kind of answer."
        raise ContrastError(cause, "Give them the same `answer`, or write a contrast for each.")
    return contrast


def _outcome(given: list[Any], layout: Layout) -> tuple[str, ...]:
    answer, named = layout.answer, [str(it).casefold() for it in given]
    counted = tuple(label for label in answer.labels if label.casefold() in named)
    if named == [CORRECT] and not counted:
        if not (layout.answers_item and any(it.key for it in layout.design.wordings)):
            fix = "Give the sheet a column `key`, and use a turn that answers the item."
            raise ContrastError("No right answer is known, so none can be correct.", fix)
        return (CORRECT,)
    if not answer.labels:
        if named not in ([], [RANK], [MEAN]):
            fix = f"Remove `outcome`, or write {RANK} or {MEAN}. For a scale, write `scale: NAME`."
            raise ContrastError(f"A {answer.form} is its own outcome.", fix)
        return tuple(named)
    if not 0 < len(counted) == len(named) < len(answer.labels):
        labels = ", ".join(answer.labels)
        fix = f"Write `outcome: {answer.labels[0]}`, with one or some of {labels}."
        what = "choice" if answer.form == "choice" else "code"
        raise ContrastError(f"The contrast must say which {what} is counted.", fix)
    return counted


def _check_layout(layout: Layout, names_factor: bool) -> None:
    contrast, answer = layout.contrast, layout.answer
    same_name = "Give the versions of one item the same name in the column `item`."
    if contrast.reference and contrast.factor == VERSION and layout.between and not names_factor:
        fix = f"{same_name} To compare different items, write `factor: version`."
        raise ContrastError("No item has a version on both sides of the contrast.", fix)
    if not all(items for _, items in layout.groups):
        fix = f"Add a row to the sheet for each combination of its levels. {same_name}"
        raise ContrastError("The sheet lacks items for some of the contrast's levels.", fix)
    sides = {
        tuple(it.side_of(cell_level(cell, it.factor)) for it in layout.contrast.across_cells)
        for cell in next(iter(layout.places.values()), ())
    }
    wanted = {
        tuple(
            at
            for at, it in zip(side, layout.terms, strict=True)
            if it in layout.contrast.across_cells
        )
        for side in layout.sides
    }
    if sides != wanted:
        cause = "Recorded answers have no prompt, persona or temperature to compare or select."
        raise ContrastError(cause, "Leave them out of this contrast.")
    if contrast.outcome == (RANK,) and not layout.binary:
        if layout.between or contrast.against is not None:
            cause = "Ranks are taken within an item, so this contrast cannot use them."
            raise ContrastError(cause, "Remove `outcome`.")
    elif contrast.against is not None and (layout.binary or answer.form == "rating"):
        low, high = (0, 1) if layout.binary else (answer.lowest, answer.highest)
        if not low < contrast.against < high:
            fix = "Write a share, such as 0.5." if layout.binary else "Write a value between them."
            raise ContrastError(f"`against` must lie between {low} and {high}.", fix)
