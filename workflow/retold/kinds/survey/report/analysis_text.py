"""How a survey's contrasts were tested, for the methods text."""

from collections.abc import Iterator

from retold.kinds.survey.contrasts_layout import Layout
from retold.report.kind import KindReport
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
PERSONS = ("people", "respondents", "conversations")


def is_crossed(row: TableRow) -> bool:
    """Whether the row's test crossed items with those who answered them."""
    return row["method"] == "items" and "(quasi-F)" in (row["note"] or "")


def analysis_text(run: KindReport, layouts: dict[tuple[str, str], Layout]) -> Iterator[str]:
    rows = [row for row in run.own(run.rows("effects")) if row["p"] is not None]
    tested = [(row, layouts[row["experiment"], row["contrast"]]) for row in rows]
    over_items = [layout for row, layout in tested if row["method"] == "items"]
    repeated = [layout for row, layout in tested if row["unit"] == "repeats"]
    contrasts, methods = [it.contrast for _, it in tested], {row["method"] for row in rows}
    if any(row["scale"] == "proportion" and not it.binary for row, it in tested):
        yield "Where a contrast used ranks, each answer was replaced by its percentile in its item."
    if any(it.reversed for _, layout in tested for it in layout.wordings):
        yield "Answers to reversed items were turned round first."
    if over_items:
        yield (
            "In surveys, the item was the unit of analysis: we computed each contrast from each "
            "item's own means, and tested these values by a one-sample t test."
            + " Factors that a contrast did not name were averaged with equal weights."
            * any(it.design.factors[1:] for it in over_items)
        )
        if any(it.between for it in over_items):
            yield "Where a factor varied between items, its groups were compared by Welch's t test."
        yield (
            "The variance was at least what one changed answer would give. For choices, ratings "
            "and ranks, each end of the interval counted one more item, at that end of the scale, "
            "to allow for rare items with a large effect, but did not cross zero where the test "
            "was significant."
        )
    if any(it.interaction for it in contrasts):
        yield "An interaction was estimated as the difference between two simple effects."
    if any(it.trend for it in contrasts):
        yield "A trend was the least-squares slope over the levels, taken as equally spaced."
    if any(map(is_crossed, rows)):
        yield (
            "Where participants, respondents or conversations each gave several answers, they "
            f"were a second random factor, by the quasi-F test of {QUASI_F.named}."
        )
    for unit in (it for it in PERSONS if any(it in (row["unit"] or "") for row in rows)):
        yield f"Where {unit} each gave several answers to a single item, they were the units."
    if any(row["bound_low"] is not None for row in rows):
        yield (
            "Intervals were widened to cover any way in which the invalid answers could have gone "
            f"({BOUNDS}), and a significant result whose interval then included zero was "
            "inconclusive."
        )
    if any(it.binary for it in repeated):
        yield f"Choices on a single item were tested by the method of {AGRESTI_CAFFO.named}."
    if not all(it.binary for it in repeated):
        yield "Ratings or numbers for a single item were tested by t, with unequal variances."
    if methods & {"glmm", "lmm"}:
        yield (
            "As a check, we fitted a mixed model to the single answers, with random intercepts "
            "for each item, each version of it, and each participant who was known."
        )
    if logits := {row["method"] for row, it in tested if it.contrast.interaction} & {
        "glmm",
        "log_odds",
    }:
        ways = {"glmm": "in the logistic mixed model", "log_odds": "by the delta method"}
        yield (
            "Shares near 0% or 100% have less room to move, so an interaction of shares also had "
            f"to be significant in log odds, {' or '.join(ways[it] for it in sorted(logits))}."
        )
    if run.own(run.rows("survey_means")) and not rows:
        yield (
            "Means counted each item equally. Their intervals were over items, and over any "
            "participants who each answered several; with one item, they were over its answers."
        )
