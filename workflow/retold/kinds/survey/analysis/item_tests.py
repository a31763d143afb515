"""The test of a contrast in one place, or of its difference between two."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from retold.kinds.survey.analysis.outcomes import Outcomes
from retold.kinds.survey.contrasts_layout import SCALE
from retold.statistics.estimate import Estimate, Floats, not_estimable
from retold.statistics.missing import with_worst_case
from retold.statistics.pooling import UnitValues
from retold.statistics.t_tests import (
    Part,
    Scale,
    groups_test,
    on_scale,
    proportions_test,
    shared_error,
)
from retold.study.reach import COPIES

# One place's answers, or two places' for the first's effect less the second's.
Cells = Sequence[Outcomes]
SIGNS = (1, -1)
ONE_PERSON = "One person's answers cannot stand for people's: each side needs at least two people."
FEWER_INVALID = (
    "Read the invalid replies, change the prompt or max_tokens so that fewer are lost, and run "
    "the survey again."
)


def effect(cells: Cells, alpha: float) -> Estimate:
    """The test, with an interval that allows for any way the invalid answers could have gone."""
    result = of_valid_answers(cells, alpha)
    if all(it.whole for it in cells):
        return result
    first, *others = (it.extremes() for it in cells)
    extremes = [first[0], *(it[1] for it in others)], [first[1], *(it[0] for it in others)]
    invalid = np.concatenate([~(it.valid & it.as_read().valid) for it in cells])
    side, shares = (
        np.concatenate([it.side for it in cells]),
        f"{invalid.sum():,} of {len(invalid):,}",
    )
    if len(cells[0].layout.sides) == 2:
        counts = (f"{invalid[side == it].sum():,} of {(side == it).sum():,}" for it in (0, 1))
        shares = f"{' and '.join(counts)} on the two sides"
    cause = f"The invalid answers ({shares}) could explain this result."
    return with_worst_case(result, of_valid_answers, extremes, alpha, (cause, FEWER_INVALID))


def of_valid_answers(cells: Cells, alpha: float) -> Estimate:
    values = np.sum([sign * it.values for sign, it in zip(SIGNS, cells, strict=False)], 0)
    if any(np.isnan(own).all() for _, own in cells[0].grouping.split(values)):
        sides = {1: "", 2: " on both sides of the contrast"}
        where = sides.get(len(cells[0].layout.sides), " on every side of the contrast")
        return not_estimable(f"No item has valid answers{where}.")
    if cells[0].layout.method == "items":
        result = over_items(cells, values, alpha)
    else:
        result = over_repeats(cells, alpha).untestable(COPIES * any(it.copies for it in cells))
    alone = any(it.repeated_people and it.fewest_people < 2 for it in cells)
    return result.untestable(ONE_PERSON if alone else "")


def over_items(cells: Cells, values: Floats, alpha: float) -> Estimate:
    """A t test over items, or the quasi-F test where the same people answered several."""
    scale = cells[0].item_scale
    for other in (it.item_scale for it in cells[1:]):
        ends = scale.low - other.high, scale.high - other.low
        # A rare item is one that has the whole effect in one place, and none in the other.
        one = cells[0].answer_scale
        rare = max(one.high - one.low, np.nanmax(np.abs(values)))
        scale = Scale(*ends, max(scale.step, other.step), rare=float(rare))
    shared, people = people_error(cells, values)
    notes = [f"The test crosses the items with {people:,} {persons(cells)} (quasi-F)."] * (
        people > 0
    )
    if lost := np.isnan(values).sum():
        notes.append(f"Items left out, with no valid answer on one side: {lost}.")
    return groups_test(cells[0].grouping.split(values), alpha, scale, "items", shared).noting(
        *notes
    )


def people_error(cells: Cells, values: Floats) -> tuple[list[Part], int]:
    """What people who answered several items add to the error, and how many they are."""
    if not (crossed := [it for it in cells if it.fewest_people > 1]):
        return [], 0
    known = ~np.isnan(values)
    deviations = np.vstack([it.deviations(it.crossed)[:, known] for it in crossed])
    df, grouping = min(it.fewest_people for it in crossed) - 1, cells[0].grouping.among(known)
    return shared_error(values[known], deviations, df, grouping), len(deviations)


def persons(cells: Cells) -> str:
    """What to call those who each gave several of the answers."""
    seen, rows = cells[0].observed, np.concatenate([it.rows[it.crossed] for it in cells])
    real = seen.recorded[rows] & (seen.person[rows] >= 0)
    others = "respondents" if seen.design.respondents else "conversations"
    return " and ".join(["people"] * bool(real.any()) + [others] * (not real.all()))


def over_repeats(cells: Cells, alpha: float) -> Estimate:
    first = cells[0]
    groups = [
        (sign * weight, values)
        for sign, cell in zip(SIGNS, cells, strict=False)
        for weight, values in independent_groups(cell)
    ]
    # Between two places, the value that both are set against drops out.
    against, one = 0.0 if cells[1:] else first.against, first.answer_scale
    if first.binary and not any(it.repeated_people or it.weighted for it in cells):
        return proportions_test(groups, alpha, "repeats", against)
    groups = [(weight, values - against) for weight, values in groups]
    if not any(it.repeated_people for it in cells):
        scale = Scale(one.low - against, one.high - against, one.step)
        return groups_test(groups, alpha, scale, "repeats")
    low, high = first.ends
    if cells[1:]:
        low, high = low - high, high - low
    # Conversations in which no answer changed cannot show that none ever does.
    changes = first.binary and first.layout.contrast.values[1:] and not cells[1:]
    scale = Scale(low, high, one.step) if changes else Scale(step=one.step)
    return on_scale(groups_test(groups, alpha, scale, persons(cells)), low, high)


def estimate_of(cell: Outcomes) -> float:
    """Where each group has one item."""
    return float(sum(weight * own[0] for weight, own in cell.grouping.split(cell.values)))


def independent_groups(cell: Outcomes) -> list[tuple[float, Floats]]:
    """With one item: each prompt's weight and outcomes, or else one value for each person."""
    if cell.repeated_people:
        parts = cell.deviations(cell.valid) @ cell.grouping.unit_weights
        level = estimate_of(cell) + cell.against
        return [(1.0, level + parts * (len(parts) * (len(parts) - 1)) ** 0.5)]
    weights = cell.shares * np.array(cell.layout.weights)[cell.side]
    prompts = (cell.valid & (cell.prompt == it) for it in np.unique(cell.prompt[weights != 0]))
    return [(float(weights[own].sum()), cell.outcome[own]) for own in prompts]


def is_of_scores(cell: Outcomes) -> bool:
    """Whether it speaks of one scale on each side, whose items the same respondents answered."""
    contrast = cell.layout.contrast
    scales = {it.scale for it in cell.layout.wordings}
    one_scale = contrast.factor == SCALE or len(scales) == 1
    return one_scale and "" not in scales and not cell.binary and bool(cell.crossed.all())


def described(result: Estimate, cell: Outcomes) -> Estimate:
    """With each side's mean, and its SD over the items, one item's answers, or a scale's scores.

    A trend's sides are its last level and its first. An interaction's are the effect of the first
    factor at each level of the last.
    """
    layout, sides = cell.layout, cell.sides
    if np.isnan(result.estimate):
        return result
    means = np.array(
        [it[~np.isnan(it)].mean() if (~np.isnan(it)).any() else np.nan for it in sides]
    )
    chosen = (-1, 0) if layout.contrast.trend else (0, -1)
    if layout.contrast.interaction:
        weights = np.array(layout.weights[::2])
        centres = [float(weights @ means[at::2]) for at in (0, 1)]
        spreads = [weights @ sides[at::2] for at in (0, 1)]
        if layout.method == "repeats":
            spreads = [(cell.outcome - means[cell.side])[cell.side % 2 == at] for at in (0, 1)]
    else:
        centres, spreads = [float(means[at]) for at in chosen], [sides[at] for at in chosen]
        if layout.method == "repeats":
            spreads = [cell.outcome[cell.side == at % len(sides)] for at in chosen]
        elif is_of_scores(cell):
            spreads = [cell.scores_on(at % len(sides)) for at in chosen]
    known = (it[~np.isnan(it)] for it in spreads)
    sds = [float(it.std(ddof=1)) if len(it) > 1 and not cell.weighted else np.nan for it in known]
    if layout.contrast.against is not None:
        centres[1], sds[1] = cell.against, np.nan
    return replace(
        result,
        focal_mean=centres[0],
        focal_sd=sds[0],
        reference_mean=centres[1],
        reference_sd=sds[1],
    )


def for_pooling(
    cell: Outcomes, doubts: Sequence[tuple[str, str]], bounded: bool = True
) -> UnitValues:
    """Each item's value, with the error from people who are the same in every pooled cell."""
    extremes = cell.extremes() if bounded and not cell.whole else ()
    if cell.layout.method == "items":
        parts, _ = people_error([cell], cell.values)
        common = Part(sum(it.variance for it in parts), max(1, cell.fewest_people - 1))
        names, scale, grouping = cell.layout.items, cell.item_scale, cell.grouping
        values = [it.values for it in (cell, *extremes)]
    else:
        seen = cell.observed
        recurring = seen.recorded[cell.rows] | (seen.person[cell.rows] >= 0)
        errors = cell.deviations(recurring) @ cell.grouping.unit_weights
        common = Part(float(errors @ errors), max(1, len(errors) - 1))
        names, scale, grouping = cell.layout.items[:1], cell.item_scale, None
        if cell.layout.between:
            scale = Scale(*cell.ends, scale.step)
        values = [np.array([estimate_of(it)]) for it in (cell, *extremes)]
    bounds = (values[1], values[2]) if extremes else None
    return UnitValues(names, values[0], scale, bounds, doubts, grouping, common)
