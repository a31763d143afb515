"""What a survey's design allows, whatever the answers. `check` and the analysis both ask here."""

from collections import Counter
from math import erfc, inf

from retold.kinds.survey.design import SurveyExperiment, VersionContrast
from retold.study.analysis import Analysis
from retold.study.pools import SAMPLE, pools_of
from retold.study.reach import COPIES, PlannedTest, least_p_of_t
from retold.study.records import Condition


def planned_test(
    name: str,
    design: SurveyExperiment,
    key: str,
    cell: Condition,
    copies: bool,
    analysis: Analysis,
) -> PlannedTest:
    """The best that any answers could do for the contrast in this cell, or in its pool.

    `copies` says whether the repeats are copies of each other.
    """
    contrast, test = design.contrasts[key], PlannedTest(key, cell.model, fix="Add items.")
    items, answer = len(design.items_of(contrast)), design.answer
    pool = next((it for it in pools_of(name, design, analysis) if cell in it.cells), None)
    recorded = Counter((it.item, it.version) for it in design.recorded.get(cell.model, ()))
    repeats = 1 if copies else max(recorded.values(), default=design.repeats)
    if items == 1 and pool and max(pool.levels.values()) >= SAMPLE:
        # The wordings or personas are then the units.
        return test
    if items == 1 and copies:
        return test._replace(obstacle=COPIES)
    # The greatest difference, in changes of one answer. The floor on the variance is one such.
    span = {"choice": 1, "rating": answer.highest - answer.lowest, "number": inf}[answer.form]
    span = 1 if design.is_ranked(contrast, analysis) else span
    versions = len(contrast.focal) + len(contrast.reference)
    answers = repeats * versions / 2 * (len(pool.cells) if pool else 1)
    if items > 1:
        least_p = least_p_of_t(span * answers * items, items - 1)
    elif repeats == 1:
        least_p = 1
    elif answer.form == "choice":
        chance = (answers + 1) / (answers + 2)
        z = (2 * chance - 1) / (2 * chance * (1 - chance) / (answers + 2)) ** 0.5
        least_p = erfc(z / 2**0.5)
    else:
        least_p = least_p_of_t(span * answers / 2**0.5, 2 * answers - 2)
    size = f"{items} item{'s' * (items > 1)} and {repeats} independent answer{'s' * (repeats > 1)}"
    return test._replace(least_p=least_p, size=f"{size} to each version")


def unbalanced(design: SurveyExperiment, contrast: VersionContrast, cell: Condition) -> float:
    """The share of repeats whose order of options could have been balanced, and was not."""
    items, versions = design.items_of(contrast), {*contrast.focal, *contrast.reference}
    own = [it for it in design.wordings if it.item in items and it.version in versions]
    orders = {(it.item, it.options) for it in own}
    if len({(item, frozenset(options)) for item, options in orders}) < len(orders):
        # Versions that list the same options in different orders are there to test position.
        return 0
    counts = set() if cell.model in design.recorded else set(map(design.movable, own))
    left = (design.repeats % it if design.counterbalance else design.repeats for it in counts - {1})
    return max(left, default=0) / design.repeats
