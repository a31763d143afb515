"""Whether the pull of the first option could explain an effect."""

import pandas as pd

from retold.kinds.survey.analysis.outcomes import Outcomes, compared_in
from retold.kinds.survey.reach import unbalanced
from retold.study.records import Condition

# Position casts doubt on an effect if it could account for this share of it.
ENOUGH = 0.25
CAUSE = (
    "The options were not shown equally often in each place, so one version may only have "
    "strengthened the pull of the first."
)
SETTLE = (
    "Set `counterbalance: true`, with `repeats` a multiple of the number of options, and run the "
    "survey again."
)


def chose_first(answers: pd.DataFrame) -> pd.Series:
    """1 where the first option shown was chosen, 0 where another was, and otherwise missing."""
    return (answers["position"] == 1).astype(float)


def position_doubts(
    answers: pd.DataFrame, outcomes: Outcomes, cell: Condition, estimate: float
) -> list[tuple[str, str]]:
    if not (share := unbalanced(outcomes.design, outcomes.contrast, cell)):
        return []
    first = chose_first(compared_in(answers, outcomes.design, outcomes.contrast))
    pull = abs(first[outcomes.focal].mean() - first[~outcomes.focal].mean())
    return [(CAUSE, SETTLE)] if share * pull > ENOUGH * abs(estimate) else []
