"""The test of a contrast in one cell, or of its difference between two."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from retold.kinds.survey.analysis.outcomes import Outcomes
from retold.statistics.estimate import Estimate, Floats, not_estimable
from retold.statistics.missing import with_worst_case
from retold.statistics.t_tests import (
    Scale,
    groups_test,
    on_scale,
    proportions_test,
    shared_error,
)
from retold.study.reach import COPIES

# One cell's answers, or two cells' for the first's effect less the second's.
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
    if all(it.valid.all() for it in cells):
        return result
    first, *others = (it.extremes() for it in cells)
    extremes = [first[0], *(it[1] for it in others)], [first[1], *(it[0] for it in others)]
    invalid = np.concatenate([~it.valid for it in cells])
    focal = np.concatenate([it.focal for it in cells])
    shares = " and ".join(f"{invalid[it].sum():,} of {it.sum():,}" for it in (focal, ~focal))
    cause = f"The invalid answers ({shares} on the two sides) could explain this result."
    return with_worst_case(result, of_valid_answers, extremes, alpha, (cause, FEWER_INVALID))


def of_valid_answers(cells: Cells, alpha: float) -> Estimate:
    differences = np.sum([sign * it.differences for sign, it in zip(SIGNS, cells, strict=False)], 0)
    if np.isnan(differences).all():
        return not_estimable("No item has valid answers on both sides of the contrast.")
    if cells[0].method == "items":
        result = over_items(cells, differences, alpha)
    else:
        result = over_repeats(cells, alpha).untestable(COPIES * any(it.copies for it in cells))
    alone = any(it.repeated_people and it.fewest_people < 2 for it in cells)
    return result.untestable(ONE_PERSON if alone else "")


def over_items(cells: Cells, differences: Floats, alpha: float) -> Estimate:
    """A t test over items, or the quasi-F test where the same people answered several."""
    known = ~np.isnan(differences)
    reach = sum(it.item_scale.high for it in cells)
    scale = Scale(-reach, reach, max(it.item_scale.step for it in cells))
    crossed = [it for it in cells if it.repeated_people and it.fewest_people > 1]
    shared, notes = [], []
    if crossed:
        deviations = np.vstack([it.deviations()[:, known] for it in crossed])
        df = min(it.fewest_people for it in crossed) - 1
        shared = shared_error(differences[known], deviations, df)
        notes.append(f"The test crosses the items with {len(deviations):,} people (quasi-F).")
    if not known.all():
        notes.append(f"Items left out, with no valid answer on one side: {(~known).sum()}.")
    return groups_test([(1.0, differences)], alpha, scale, "items", shared).noting(*notes)


def over_repeats(cells: Cells, alpha: float) -> Estimate:
    groups = [
        (sign * weight, values)
        for sign, cell in zip(SIGNS, cells, strict=False)
        for weight, values in independent_groups(cell)
    ]
    if any(it.repeated_people for it in cells):
        reach, step = sum(it.item_scale.high for it in cells), cells[0].answer_scale.step
        return on_scale(groups_test(groups, alpha, Scale(step=step), "people"), -reach, reach)
    if cells[0].binary:
        return proportions_test(groups, alpha, "repeats")
    return groups_test(groups, alpha, cells[0].answer_scale, "repeats")


def independent_groups(cell: Outcomes) -> list[tuple[float, Floats]]:
    """With one item: each version's weight and outcomes, or else one value for each person."""
    if cell.repeated_people:
        parts = cell.deviations()[:, 0]
        return [(1.0, cell.differences[0] + parts * (len(parts) * (len(parts) - 1)) ** 0.5)]
    return [
        (float(weight), cell.outcome[cell.valid & (cell.version == version)])
        for version, weight in enumerate(cell.weights[0])
        if weight
    ]


def described(result: Estimate, cell: Outcomes) -> Estimate:
    """With each side's mean, and its SD over the items, or over the answers to the one item."""
    sides = cell.sides[:, ~np.isnan(cell.differences)]
    if not sides.size:
        return result
    if cell.method == "items":
        return result.describing(*sides)
    result = result.describing(*(cell.outcome[cell.valid & it] for it in (cell.focal, ~cell.focal)))
    return replace(result, focal_mean=float(sides[0, 0]), reference_mean=float(sides[1, 0]))
