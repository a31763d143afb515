"""Designs that run, but cannot answer their question well."""

from collections.abc import Iterator

from retold.kinds.survey.advice import advice
from retold.kinds.survey.contrasts_layout import SCALE, Layout
from retold.kinds.survey.contrasts_reach import ENOUGH, planned_test, unbalanced
from retold.kinds.survey.design import SurveyExperiment, temperature_of
from retold.study.reach import PlannedTest, gives_copies, places_of
from retold.study.records import Study
from retold.study.schema import Violation

FEW_ITEMS = 8


def weaknesses_of(name: str, design: SurveyExperiment, study: Study) -> Iterator[Violation]:
    layouts = {key: Layout(design, it) for key, it in design.contrasts.items()}
    if not layouts:
        yield Violation(
            (),
            f"'{name}' has no contrasts, so it gives only means.",
            "To test a hypothesis, add one.",
        )
    for cell in design.conditions:
        if design.repeats > 1 and temperature_of(cell, study) == 0:
            cause = (
                f"'{name}' asks '{cell.model}' at temperature 0, so its repeats are near copies."
            )
            yield Violation((), cause, "Raise the temperature, or add items in place of repeats.")
    orders = {design.moving(it) for it in design.wordings}
    for count in [count for count in sorted(orders) if design.askings % count][:1]:
        cause = f"'{name}' cannot share {design.askings} repeats evenly between {count} orders."
        yield Violation(("repeats",), cause, f"Use a multiple of {count}.")
    if not design.counterbalance and any(
        unbalanced(it, place) > ENOUGH for it in layouts.values() for place in it.places
    ):
        cause = (
            f"'{name}' shows its options in one order. A pull of the first option could then pass "
            "for an effect, and a significant result would be inconclusive."
        )
        yield Violation((), cause, "Set `counterbalance: true`.")
    kept = [it.item for it in design.wordings if design.counterbalance and design.moving(it) == 1]
    for item in kept[:1]:
        cause = (
            f"In '{name}', the options of '{item}' keep their order, since they are part of its "
            "text or name each other's places."
        )
        yield Violation((), cause, "Give each option a column, and a text that stands alone.")
    yield from advice(name, design, study)
    for key, layout in layouts.items():
        for cause, fix in weaknesses_of_contrast(layout, study):
            yield Violation(("contrasts", key), f"'{name}/{key}' {cause}", fix)


def weaknesses_of_contrast(layout: Layout, study: Study) -> Iterator[tuple[str, str]]:
    """Each cause, which follows the contrast's name, and its fix."""
    contrast, count = layout.contrast, min(len(items) for _, items in layout.groups)
    each = " at some level" if layout.between else ""
    if layout.method == "repeats":
        about = "for each level, so its result is about those items" if each else ""
        cause = (
            f"has one item {about}" if each else "has one item, so its result is about that item"
        )
        yield f"{cause} alone.", f"To claim more, write {FEW_ITEMS} or more items."
    elif count < FEW_ITEMS:
        cause = f"has only {count} item{'s' * (count > 1)}{each}, and so little power."
        yield cause, "More repeats do not make up for it: see `retold power`."
    for term in (it for it in layout.between if it.factor != SCALE):
        cause = (
            f"compares different items, so whatever else sets them apart counts as {term.factor}."
        )
        yield cause, f"If you can, write each item at every level of {term.factor}."
    if halves := set(layout.candidates) - set(layout.items):
        lack = "have one side only" if len(layout.sides) == 2 else "lack one of its sides"
        cause = f"leaves out items that {lack}, such as '{min(halves)}'."
        yield cause, "Check the spelling of their names and versions."
    if layout.by_key and (open_ := [it.item for it in layout.design.wordings if not it.key]):
        yield f"leaves out items that have no key, such as '{open_[0]}'.", "Fill in `key`."
    scales = sorted({it.scale for it in layout.wordings} - {""})
    if scales[1:] and layout.answers_item and SCALE not in contrast.named:
        cause = f"averages over the scales {', '.join(scales)}."
        yield cause, f"To test one, write `scale: {scales[0]}`."
    if layout.binary and contrast.interaction and "glmm" not in study.analysis.methods:
        cause = "is checked in log odds without the logistic mixed model, which is more exact."
        yield cause, "Add glmm to analysis.methods."


def planned_tests(name: str, design: SurveyExperiment, study: Study) -> Iterator[PlannedTest]:
    for key, contrast in design.contrasts.items():
        layout = Layout(design, contrast)
        for place, _, _ in places_of(name, study, key):
            fixed = any(gives_copies(it, study) for it in layout.places[place])
            copies = fixed and not design.respondents[1:]
            yield planned_test(name, layout, key, place, copies, study.analysis)
