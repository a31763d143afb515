"""Whether the pull of the first option could explain an effect."""

from dataclasses import replace
from math import copysign

import pandas as pd

from retold.kinds.survey.analysis.outcomes import Outcomes, compared_in
from retold.kinds.survey.reach import unbalanced
from retold.statistics.estimate import Estimate
from retold.statistics.t_tests import on_scale
from retold.study.records import Condition

# Position casts doubt on an effect if it could account for this share of it.
ENOUGH = 0.25
POSITION = (
    "The options were not shown equally often in each place, so one version may only have "
    "strengthened the pull of the first.",
    "Set `counterbalance: true`, with `repeats` a multiple of the number of options, and run the "
    "survey again.",
)


def chose_first(answers: pd.DataFrame) -> pd.Series:
    """1 where the first option shown was chosen, 0 where another was, and otherwise missing."""
    return (answers["position"] == 1).astype(float)


def due_to_position(
    answers: pd.DataFrame, outcomes: Outcomes, cell: Condition, estimate: float
) -> float:
    """How much of the effect could be position's doing, or 0 if that is too little to matter."""
    if not (share := unbalanced(outcomes.design, outcomes.contrast, cell)):
        return 0
    first = chose_first(compared_in(answers, outcomes.design, outcomes.contrast))
    pull = share * abs(float(first[outcomes.focal].mean() - first[~outcomes.focal].mean()))
    return pull if pull > ENOUGH * abs(estimate) else 0


def allowing_for_position(result: Estimate, pull: float, alpha: float) -> Estimate:
    """The interval also covers the effect without that part, and a significant one is doubted."""
    if not pull or not result.p <= alpha:
        return result
    shift = -copysign(pull, result.estimate)
    low, high = result.ci_low + min(shift, 0), result.ci_high + max(shift, 0)
    return on_scale(replace(result, ci_low=low, ci_high=high), -1, 1).doubting(*POSITION)
