"""A survey's sentences for the methods text."""

from collections.abc import Iterator

from retold.kinds.survey.design import SurveyExperiment
from retold.report import wording as w
from retold.report.kind import KindReport
from retold.report.methods import provider_names
from retold.report.references import BOUNDS, QUASI_F, Reference
from retold.tables.columns import TableRow

AGRESTI_CAFFO = Reference(
    "agresti2000",
    ("Agresti, A.", "Caffo, B."),
    2000,
    "Simple and effective confidence intervals for proportions and differences of proportions "
    "result from adding two successes and two failures",
    *("The American Statistician", "54", "4", "280–288", "10.1080/00031305.2000.10474560"),
)


def design_text(run: KindReport) -> Iterator[str]:
    for name, design in run.experiments.items():
        items = w.counted(len({wording.item for wording in design.wordings}), "item")
        versions = w.listed((run.label(wording.version) for wording in design.wordings), 12)
        yield f"Experiment “{run.label(name)}” had {items}, in the versions {versions}."
        models = list(dict.fromkeys(cell.model for cell in design.conditions))
        if called := [model for model in models if not run.study.models[model].recorded]:
            yield (
                f"In each condition, each version of each item was put to "
                f"{provider_names(run, called)} {w.counted(design.repeats, 'time')}."
            )
        yield f"The answer was {answer_text(design)}."


def answer_text(design: SurveyExperiment) -> str:
    answer = design.answer
    if answer.form == "choice":
        choice = f"a choice between {w.listed(answer.labels)}"
        if all(cell.model in design.recorded for cell in design.conditions):
            return choice
        moved = [design.moving(wording) > 1 for wording in design.wordings]
        if not any(moved):
            return f"{choice}, with the options in one fixed order"
        but = "" if all(moved) else ", except where their wording fixed their order"
        return f"{choice}, with the options moved on by one place at each repeat{but}"
    ends = f" from {answer.lowest} to {answer.highest}" if answer.form == "rating" else ""
    return f"a {answer.form}{ends}"


def analysis_text(run: KindReport) -> Iterator[str]:
    tested = [row for row in run.own(run.rows("effects")) if row["p"] is not None]
    used = {(row["method"], run.experiments[row["experiment"]].answer.form) for row in tested}
    methods = {method for method, _ in used}
    if any(row["scale"] == "proportion" and is_ranked(run, row["experiment"]) for row in tested):
        yield "Where a contrast used ranks, each answer was replaced by its percentile in its item."
    if "items" in methods:
        yield (
            "In surveys, the item was the unit of analysis: we took each item's mean outcome in "
            "one side's versions minus that in the other's, and tested these differences by a "
            "one-sample t test. Its variance was at least what one changed answer would give. For "
            "choices, ratings and ranks, each end of the interval counted one more item, at that "
            "end of the scale, to allow for rare items with a large effect, but did not cross zero "
            "where the test was significant."
        )
    if any(knows_people(run, row) for row in tested):
        yield (
            "Where participants each gave several answers, they were a second random factor, by "
            f"the quasi-F test of {QUASI_F.named}; with one item they were the unit of analysis."
        )
    if any(row["bound_low"] is not None for row in tested):
        yield (
            "Intervals were widened to cover any way in which the invalid answers could have gone "
            f"({BOUNDS}), and a significant result whose interval then included zero was "
            "inconclusive."
        )
    if ("repeats", "choice") in used:
        yield f"Choices on a single item were compared by the method of {AGRESTI_CAFFO.named}."
    if used & {("repeats", "rating"), ("repeats", "number")}:
        yield "Ratings or numbers for a single item were compared by Welch's t test."
    if methods & {"glmm", "lmm"}:
        yield (
            "As a check, we fitted a mixed model to the single answers, with random intercepts "
            "for each item, each version of it, and each participant who was known."
        )


def knows_people(run: KindReport, row: TableRow) -> bool:
    """Whether the row's answers are recorded ones, of which some participant gave several."""
    answers = run.experiments[row["experiment"]].recorded.get(row["model"], ())
    people = [it.participant for it in answers if it.participant]
    return len(set(people)) < len(people)


def is_ranked(run: KindReport, experiment: str) -> bool:
    return bool(run.experiments[experiment].answer.form != "choice")
