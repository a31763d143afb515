"""The same contrast in lme4, with random effects for items, their versions, and people."""

import numpy as np
import pandas as pd

from retold.kinds.survey.analysis.outcomes import Outcomes
from retold.statistics.estimate import Estimate, not_estimable, skipped
from retold.statistics.fits import FitError
from retold.statistics.mixed import fit_logistic
from retold.statistics.plan import AnalysisPlan
from retold.statistics.t_tests import on_scale

FEWEST_ITEMS = 3


def mixed_effect(outcomes: Outcomes, plan: AnalysisPlan) -> Estimate:
    if "glmm" not in plan.analysis.methods:
        return skipped("The method glmm is not in analysis.methods.")
    if plan.analysis.engine != "lme4":
        return skipped("This model needs R's lme4, and the engine is statsmodels.")
    if (~np.isnan(outcomes.differences)).sum() < FEWEST_ITEMS:
        return not_estimable(f"This model needs at least {FEWEST_ITEMS} items.")
    units = {
        "item": outcomes.item,
        "wording": outcomes.item + len(outcomes.items) * outcomes.version,
    }
    if outcomes.repeated_people:
        units["participant"] = outcomes.person
    data = pd.DataFrame({"outcome": outcomes.outcome, "focal": outcomes.focal, **units}).dropna()
    if data.groupby("wording")["outcome"].nunique().max() < 2:
        return not_estimable("No version's answers ever varied.")
    random = " + ".join(f"(1 | {unit})" for unit in units)
    from retold.statistics.lme4 import fit_in_r

    try:
        if outcomes.binary:
            # Sums give the same model as single answers, in far fewer rows.
            sums = data.groupby([*units, "focal"], as_index=False)
            counts = sums.agg(chosen=("outcome", "sum"), asked=("outcome", "size"))
            fit = fit_logistic(f"cbind(chosen, asked - chosen) ~ focal + {random}", counts)
        else:
            fit = fit_in_r(f"outcome ~ focal + {random}", data)
    except FitError as error:
        return not_estimable(str(error))
    result = fit.effect({"focal": 1}, plan.analysis.alpha).counting(data["item"].nunique(), "items")
    scale = outcomes.item_scale
    return result if outcomes.binary else on_scale(result, scale.low, scale.high)
