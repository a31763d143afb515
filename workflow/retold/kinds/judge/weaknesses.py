"""Designs that run, but cannot answer their question well."""

from collections.abc import Iterator

from retold.kinds.judge.design import CONTRASTS, JudgeExperiment
from retold.study.reach import PlannedTest, least_p_of_signs, places_of
from retold.study.records import Study
from retold.study.schema import Violation

FEW_QUESTIONS = 20


def planned_tests(name: str, design: JudgeExperiment, study: Study) -> Iterator[PlannedTest]:
    """Each judge's contrasts. Those that are not declared are tested too, as exploratory."""
    # Questions that are still to be downloaded are many.
    count, fix = len(design.questions), "Add questions: `retold power` shows how many."
    least_p, size = least_p_of_signs(count) if count else 0, _questions(count)
    compared = len(set(map(design.wrote.get, design.judges))) > 1
    for contrast in CONTRASTS[design.design]:
        judges = {
            "repeat_flip": (),
            "self_preference": design.wrote if compared else (),
            "self_recognition": design.wrote,
            "true_vs_false_label": [
                it
                for it in design.judges
                if contrast in design.hypotheses or [a.model for a in design.answers].count(it) == 1
            ],
        }.get(contrast, design.judges)
        for cell, pooled, _ in places_of(name, study, contrast):
            if cell.model in judges:
                yield PlannedTest(contrast, cell.model, least_p * (pooled == 1), size, fix)


def _questions(count: int) -> str:
    return f"{count} question{'s' if count > 1 else ''}"


def weaknesses_of(name: str, design: JudgeExperiment, study: Study) -> Iterator[Violation]:
    count = len(design.questions)
    if least_p_of_signs(count) <= study.analysis.alpha and count < FEW_QUESTIONS:
        cause = f"'{name}' has only {_questions(count)}, and so little power."
        yield Violation((), cause, "`retold power` shows how many an effect needs.")
    if design.design == "pilot":
        cause = f"'{name}' confounds the label with the wording, so it can be inconclusive at best."
        yield Violation(("design",), cause, "To test a hypothesis, use `design: counterbalanced`.")
    if design.design != "authorship":
        return
    names = [source.author for source in design.answers]
    places = {design.wrote.get(judge) for judge in design.judges}
    if "self_preference" in design.hypotheses and len(places) == 1:
        cause = (
            f"In '{name}', no other judge sees the answers, so self_preference cannot be "
            "estimated: a judge's win rate holds its answers' quality as well as any bias."
        )
        yield Violation((), cause, "Add a judge, at best one that wrote none of the answers.")
    elif "self_preference" in design.hypotheses and len(places) == 2 and None not in places:
        cause = (
            f"In '{name}', the only other judge wrote the rival answer, so self_preference holds "
            "both judges' biases, and can be inconclusive at best."
        )
        yield Violation((), cause, "Add a judge that wrote neither answer.")
    models = [it.model and study.models[it.model] for it in design.answers]
    for first, second in design.pairs:
        one, other = models[first], models[second]
        if one and other and not one.simulated and one.model == other.model:
            cause = (
                f"In '{name}', '{names[first]}' and '{names[second]}' are both {one.model}, "
                "but neither counts the other's answers as its own."
            )
            yield Violation((), cause, "Use different models as authors.")
