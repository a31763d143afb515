"""A survey's sentences for the methods text."""

from collections.abc import Iterator

from retold.kinds.survey.design import FIRST, VERSION, AnswerKind, SurveyExperiment
from retold.kinds.survey.report.reader import wording_text
from retold.kinds.survey.report.scales import SCORING
from retold.report import wording as w
from retold.report.kind import NEW_PARAGRAPH, KindReport, Stimulus
from retold.report.methods import provider_names

# The most characters of an item that the methods quote.
EXAMPLE = 400


def design_text(run: KindReport) -> Iterator[str]:
    for name, design in run.experiments.items():
        items = w.counted(len({wording.item for wording in design.wordings}), "item")
        yield NEW_PARAGRAPH
        yield f"Experiment “{run.label(name)}” had {items}{_versions(run, design)}."
        example = w.shortened(" ".join(wording_text(design.wordings[0], design).split()), EXAMPLE)
        yield f"The first read: “{example}”"
        yield from _asking(run, design)
        yield f"The answer was {answer_text(design, FIRST)}."
        yield from _later_turns(run, design)
        if keyed := {it.item for it in design.wordings if it.key}:
            yield f"A right answer was set beforehand for {w.counted(len(keyed), 'item')}."
        yield from _scales(run, design)
        for model, count in design.left_out.items():
            yield (
                f"From the table of {run.label(model)} we left out {w.counted(count, 'row')} "
                "that the survey tool marked as a preview, as spam or as a withdrawn submission."
            )
    if any(design.scales for design in run.experiments.values()):
        yield from (NEW_PARAGRAPH, SCORING)


def _versions(run: KindReport, design: SurveyExperiment) -> str:
    def levels(factor: str) -> str:
        return w.listed(map(run.label, design.levels(factor)), 12)

    if design.factors == (VERSION,):
        return f", in the versions {levels(VERSION)}" if design.wordings[0].is_version else ""
    factors = (
        f"{run.label(it)} ({levels(it)}; {'within' if design.is_within(it) else 'between'} items)"
        for it in design.factors
    )
    return f", which varied in {w.listed(factors)}"


def _asking(run: KindReport, design: SurveyExperiment) -> Iterator[str]:
    called = [it.model for it in design.conditions if it.model not in design.recorded]
    if not called:
        return
    has_versions = len(design.wordings) > len({it.item for it in design.wordings})
    what = "each version of each item" if has_versions else "each item"
    times, each = {1: "once", 2: "twice"}.get(design.repeats, f"{design.repeats:,} times"), ""
    if design.respondents:
        each = f" in the role of each of {w.counted(len(design.respondents), 'respondent')}"
    yield (
        f"In each condition, {what} was put to {provider_names(run, [*dict.fromkeys(called)])} "
        f"{times}{each}."
    )
    if design.respondents:
        yield f"A system message described the respondent, as in “{design.respondents[0].persona}”"
    if design.conversation == "one":
        rotated = " It held one version of each, and the versions rotated as in a Latin square."
        yield (
            "All items were asked in one conversation, in an order that was drawn for each from "
            f"the study's seed, and the model saw its earlier answers.{rotated * has_versions}"
        )


def _later_turns(run: KindReport, design: SurveyExperiment) -> Iterator[str]:
    for turn in design.then:
        answer = f"was {answer_text(design, turn.name)}" if turn.answer else "took the same form"
        said = w.shortened(" ".join(turn.say.split()), EXAMPLE)
        yield f"The turn “{run.label(turn.name)}” then said “{said}”, and its answer {answer}."
    if design.then and any(it.model not in design.recorded for it in design.conditions):
        yield (
            "At each later turn the model was sent the conversation so far. A reply that was "
            "refused, cut short or empty ended its item, and the turns after it counted as invalid."
        )


def _scales(run: KindReport, design: SurveyExperiment) -> Iterator[str]:
    turned = {it.item for it in design.wordings if it.reversed}
    scales = [
        f"{run.label(scale)} ({w.counted(len(items), 'item')}, "
        f"{len(turned.intersection(items)) or 'none'} reversed)"
        for scale, items in design.scales.items()
    ]
    if scales:
        yield f"The items formed the scale{'s' if scales[1:] else ''} {w.listed(scales, 12)}."


def answer_text(design: SurveyExperiment, turn: str) -> str:
    kinds = design.turns[turn].measures
    described = {label: _kind_text(kind) for label, kind in kinds.items()}
    first = next(iter(kinds))
    is_called = any(cell.model not in design.recorded for cell in design.conditions)
    if turn == FIRST and design.answer.choices and is_called:
        moved = [design.moving(wording) > 1 for wording in design.wordings]
        but = "" if all(moved) else ", except where their wording fixed their order"
        order = f"moved on by one place at each repeat{but}" if any(moved) else "in one fixed order"
        described[first] += f", with the options {order}"
    if not first:
        return described[first]
    return "a set of labelled values: " + w.listed(f"{it} ({described[it]})" for it in kinds)


def _kind_text(kind: AnswerKind) -> str:
    if kind.form == "choice":
        return f"a choice between {w.listed(kind.labels)}"
    if kind.form == "codebook":
        return f"free text, coded as {w.listed(kind.labels, joint='or')}"
    return f"a rating from {kind.lowest} to {kind.highest}" if kind.form == "rating" else "a number"


def settings(run: KindReport, experiment: str) -> dict[str, str]:
    design = run.experiments[experiment]
    is_called = any(cell.model not in design.recorded for cell in design.conditions)
    rows = {
        "Items": len({it.item for it in design.wordings}),
        "Turns an item": design.then and len(design.turns),
        "Respondents": is_called and len(design.respondents),
        "Repeats": is_called and design.repeats,
    }
    return {title: w.count(count) for title, count in rows.items() if count}


def stimuli(run: KindReport) -> Iterator[Stimulus]:
    for name, design in run.experiments.items():
        of = f"of “{run.label(name)}”"
        for it in design.wordings:
            facts = [
                *([run.label(it.version)] if it.is_version and not it.levels else []),
                *(f"{run.label(factor)} {run.label(level)}" for factor, level in it.levels),
                *([f"scale {run.label(it.scale)}"] if it.scale else []),
                *(["reversed"] if it.reversed else []),
                *([f"right answer {it.key}"] if it.key else []),
            ]
            title = f"{it.item} ({'; '.join(facts)})" if facts else it.item
            fills = "".join(f"\n{{{column}}}: {cell}" for column, cell in it.fills)
            yield Stimulus(f"Items {of}", title, wording_text(it, design) + fills)
        for turn in design.then:
            yield Stimulus(f"Later turns {of}", run.label(turn.name), turn.say)
        for who in design.respondents:
            yield Stimulus(f"Respondents {of}", who.name, who.persona)
