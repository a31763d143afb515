"""Designs that run, but cannot answer their question well."""

from collections.abc import Iterator

from retold.kinds.survey.design import SurveyExperiment, temperature_of
from retold.kinds.survey.reach import planned_test, unbalanced
from retold.kinds.survey.recorded import MISSING_CODE, cell_value
from retold.study.reach import PlannedTest, gives_copies, places_of
from retold.study.records import Study
from retold.study.schema import Violation

FEW_ITEMS = 8


def weaknesses_of(name: str, design: SurveyExperiment, study: Study) -> Iterator[Violation]:
    if not design.contrasts:
        yield Violation((), f"'{name}' has no contrasts, so nothing is tested.", "Add one.")
    for cell in design.conditions:
        if design.repeats > 1 and temperature_of(cell, study) == 0:
            cause = (
                f"'{name}' asks '{cell.model}' at temperature 0, so its repeats are near copies."
            )
            yield Violation((), cause, "Raise the temperature, or add items in place of repeats.")
    orders = {design.moving(it) for it in design.wordings}
    for count in [count for count in sorted(orders) if design.repeats % count][:1]:
        cause = f"'{name}' cannot share {design.repeats} repeats evenly between {count} orders."
        yield Violation(("repeats",), cause, f"Use a multiple of {count}.")
    if not design.counterbalance and any(
        unbalanced(design, contrast, cell)
        for contrast in design.contrasts.values()
        for cell in design.conditions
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
    for model, answers in design.recorded.items():
        texts = () if "missing" in study.models[model].settings else {it.text for it in answers}
        if codes := [it for it in texts if cell_value(it, design.answer, None) == MISSING_CODE]:
            code = min(codes)
            fix = (
                f"Beside `transcripts`, write `missing: [{code}]`, or `missing: []` if it is real."
            )
            yield Violation((), f"In '{model}', {code} is taken for a missing answer.", fix)
    for key, contrast in design.contrasts.items():
        items, at = design.items_of(contrast), ("contrasts", key)
        if len(items) == 1:
            cause = f"'{name}/{key}' has one item, so its result is about that item alone."
            yield Violation(at, cause, f"To claim more, write {FEW_ITEMS} or more items.")
        elif len(items) < FEW_ITEMS:
            cause = f"'{name}/{key}' has only {len(items)} items, and so little power."
            yield Violation(at, cause, "More repeats do not make up for it: see `retold power`.")
        sides = {*contrast.focal, *contrast.reference}
        halves = {it.item for it in design.wordings if it.version in sides} - items
        if halves:
            cause = (
                f"'{name}/{key}' leaves out items that have one side only, such as '{min(halves)}'."
            )
            yield Violation(at, cause, "Check the spelling of their names and versions.")


def planned_tests(name: str, design: SurveyExperiment, study: Study) -> Iterator[PlannedTest]:
    for cell, _, _ in places_of(name, study):
        for key in design.contrasts:
            yield planned_test(name, design, key, cell, gives_copies(cell, study), study.analysis)
