"""What a survey's design allows, whatever the answers. `check` and the analysis both ask here."""

from collections import Counter
from math import erfc, hypot, inf

from retold.kinds.survey.contrasts_layout import Layout
from retold.study.analysis import Analysis
from retold.study.pools import CROSSED, pools_of
from retold.study.reach import COPIES, PlannedTest, least_p_of_t
from retold.study.records import Condition

# Position casts doubt on an effect if it could account for this share of it.
ENOUGH = 0.25
LONE_ITEM = "A level that varies between items has only one item, while another has several."


def planned_test(
    name: str, layout: Layout, key: str, place: Condition, copies: bool, analysis: Analysis
) -> PlannedTest:
    """The best that any answers could do for the contrast in this place, or in its pool.

    `copies` says whether the repeats are copies of each other.
    """
    design, test = layout.design, PlannedTest(key, place.model, fix="Add items.")
    pools = pools_of(name, design.as_tested(key), analysis)
    pool = next((it for it in pools if place in it.cells), None)
    if layout.method == "items":
        if any(weight and len(items) < 2 for weight, items in layout.groups):
            return test._replace(obstacle=LONE_ITEM)
    elif pool and max(pool.levels.values()) >= CROSSED:
        # The wordings or personas are then the units.
        return test
    elif copies:
        return test._replace(obstacle=COPIES)
    repeats = 1 if copies else min(askings(layout, it) for it in layout.places[place])
    answers = repeats * layout.asked_per_side * (len(pool.cells) if pool else 1)
    lone, items = layout.method == "repeats" and repeats == 1, len(layout.items)
    size = f"{items} item{'s' * (items > 1)} and {repeats} independent answer{'s' * (repeats > 1)}"
    least_p = 1 if lone else _least_p(layout, answers, layout.is_ranked(analysis))
    return test._replace(least_p=least_p, size=f"{size} to each version")


def askings(layout: Layout, cell: Condition) -> int:
    """How many answers a wording gets in this cell, at most."""
    recorded = layout.design.recorded.get(cell.model, ())
    counts = Counter((it.item, it.version, it.turn) for it in recorded)
    return max(counts.values(), default=layout.design.askings)


def _least_p(layout: Layout, answers: float, ranked: bool) -> float:
    """With so many answers on each side of each item."""
    answer, against = layout.answer, layout.contrast.against or 0
    low, high = (answer.lowest, answer.highest) if answer.form == "rating" else (0, inf)
    if layout.binary or ranked:
        low, high = 0, 1
    weights = [it for it in layout.weights if it]
    # The greatest estimate, in changes of one answer. The floor on the variance is one such.
    span = (high - low) * sum(it for it in weights if it > 0)
    if layout.contrast.against is not None:
        span = max(high - against, against - low)
    if layout.method == "items":
        step = max(map(abs, layout.item_weights)) / answers
        step *= hypot(*(weight / len(items) for weight, items in layout.groups))
        return least_p_of_t(span / step, len(layout.items) - len(layout.groups))
    if not layout.binary:
        return least_p_of_t(span * answers / hypot(*weights), len(weights) * (answers - 1))
    # Agresti and Caffo add two successes and two failures in all.
    added = 2 / len(weights)
    miss = added / (answers + 2 * added)
    error = hypot(*weights) * (miss * (1 - miss) / (answers + 2 * added)) ** 0.5
    return erfc((span - miss * sum(map(abs, weights))) / error / 2**0.5)


def unbalanced(layout: Layout, place: Condition) -> float:
    """The share of repeats whose order of options could have been balanced, and was not."""
    design, own = layout.design, layout.wordings
    called = any(it.model not in design.recorded for it in layout.places[place])
    if not (called and layout.answer.form == "choice" and layout.answers_item):
        return 0
    orders = {(it.item, it.options) for it in own}
    if len({(item, frozenset(options)) for item, options in orders}) < len(orders):
        # Versions that list the same options in different orders are there to test position.
        return 0
    counts, asked = set(map(design.movable, own)) - {1}, design.askings
    share = (
        max((asked % it if design.counterbalance else asked for it in counts), default=0) / asked
    )
    if not (share and layout.by_key):
        return share
    # Keys that are spread over the places balance the order as well as moving the options does.
    chance = sum(1 / len(design.labels_of(it)) for it in own) / len(own)
    first = sum(it.key == layout.answer.labels[0] for it in own) / len(own)
    return share * abs(first - chance) / (1 - chance)
