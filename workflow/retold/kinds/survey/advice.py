"""Warnings about a survey's scales and its recorded tables, for `retold check`."""

from collections.abc import Iterator

from retold.kinds.survey.design import SurveyExperiment
from retold.kinds.survey.recorded import MISSING_CODE, cell_value, kind_in
from retold.study.records import Study
from retold.study.schema import Violation


def advice(name: str, design: SurveyExperiment, study: Study) -> Iterator[Violation]:
    yield from _on_scales(name, design)
    for model in design.recorded:
        yield from _on_table(model, design, study)


def _on_scales(name: str, design: SurveyExperiment) -> Iterator[Violation]:
    if any(it.scale for it in design.wordings) and not design.scales:
        cause = f"The scales of '{name}' get no scores, since its answers are no numbers."
        yield Violation(("answer",), cause, "Ask for a rating, as in `answer: {rating: [1, 5]}`.")
    balanced = {it.scale for it in design.wordings if it.reversed}
    one_sided = [f"'{it}'" for it in design.scales if it not in balanced]
    if one_sided and design.answer.main.form == "rating":
        cause = (
            f"In '{name}', no item is reversed in the scale {' or '.join(one_sided)}. A habit of "
            "agreeing could alone give a high score and a high alpha."
        )
        yield Violation(("items",), cause, "Add reversed items, worded the other way.")
    is_called = any(cell.model not in design.recorded for cell in design.conditions)
    if design.scales and is_called and design.conversation == "each" and not design.respondents:
        cause = (
            f"'{name}' asks each item in a conversation of its own, with no respondent in common. "
            "Its scales get a mean, and no alpha."
        )
        yield Violation((), cause, "Add `conversation: one`, or `respondents`.")


def _on_table(model: str, design: SurveyExperiment, study: Study) -> Iterator[Violation]:
    answers = design.recorded[model]
    if "missing" not in study.models[model].settings:
        cells = {(it.text, it.turn, it.measure) for it in answers}
        codes = [
            text
            for text, turn, measure in cells
            if cell_value(text, kind_in(design, turn, measure), None) == MISSING_CODE
        ]
        for code in sorted(codes)[:1]:
            fix = f"By `transcripts`, write `missing: [{code}]`, or `missing: []` if it is real."
            yield Violation((), f"In '{model}', {code} is taken for a missing answer.", fix)
    answered = {it.item for it in answers}
    if lacking := list(dict.fromkeys(it.item for it in design.wordings if it.item not in answered)):
        cause = f"'{model}' has no answer to {len(lacking):,} of the items, such as '{lacking[0]}'."
        fix = "If the table holds them, check their names, or give their headers under `columns`."
        yield Violation((), cause, fix)
    if count := design.left_out.get(model):
        cause = (
            f"Rows of '{model}' that are left out, since their Status marks a preview, spam or a "
            f"withdrawn submission: {count:,}."
        )
        yield Violation((), cause, "To count such a row, clear its Status.")
