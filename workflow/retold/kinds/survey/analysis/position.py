"""Whether the pull of the first option could explain an effect."""

from dataclasses import replace
from math import copysign

import numpy as np

from retold.kinds.survey.analysis.outcomes import Outcomes
from retold.kinds.survey.contrasts_reach import ENOUGH, unbalanced
from retold.statistics.estimate import Estimate, ratio
from retold.statistics.t_tests import on_scale
from retold.study.records import Condition

POSITION = (
    "The options were not shown equally often in each place, so the result may only reflect the "
    "pull of the first.",
    "Set `counterbalance: true`, with `repeats` a multiple of the number of options, and run the "
    "survey again.",
)


def due_to_position(outcomes: Outcomes, cell: Condition, estimate: float) -> float:
    """How much of the effect could be position's doing, or 0 if that is too little to matter."""
    layout = outcomes.layout
    if not (share := unbalanced(layout, cell)):
        return 0
    first = outcomes.observed.chose_first[outcomes.rows]
    known = ~np.isnan(first)
    sums = (
        np.bincount(outcomes.side[known], it[known], len(layout.sides)) for it in (first, known)
    )
    by_chance = np.mean([1 / len(layout.design.labels_of(it)) for it in layout.wordings])
    pull = share * abs(float(np.array(layout.weights) @ (ratio(*sums) - by_chance)))
    return pull if pull > ENOUGH * abs(estimate) else 0


def allowing_for_position(
    result: Estimate, pull: float, outcomes: Outcomes, alpha: float
) -> Estimate:
    """The interval also covers the effect without that part, and a significant one is doubted."""
    if not pull or not result.p <= alpha:
        return result
    shift = -copysign(pull, result.estimate)
    low, high = result.ci_low + min(shift, 0), result.ci_high + max(shift, 0)
    return on_scale(replace(result, ci_low=low, ci_high=high), *outcomes.ends).doubting(*POSITION)
