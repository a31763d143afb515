"""The same contrast in lme4, and the check that an interaction of choices holds in log odds."""

from dataclasses import replace
from itertools import combinations
from math import prod

import numpy as np
import pandas as pd
from scipy.special import logit

from retold.kinds.survey.analysis.item_tests import of_valid_answers
from retold.kinds.survey.analysis.observed import wording_names
from retold.kinds.survey.analysis.outcomes import Outcomes
from retold.kinds.survey.contrasts import REPLY_FACTORS
from retold.kinds.survey.contrasts_layout import Layout, in_sheet, sheet_level
from retold.statistics.estimate import Estimate, not_estimable, skipped
from retold.statistics.fits import FitError
from retold.statistics.mixed import fit_logistic
from retold.statistics.plan import AnalysisPlan
from retold.statistics.t_tests import Part, on_scale, student
from retold.study.reach import CELL_FACTORS, cell_level

FEWEST_ITEMS = 3
# lme4 takes minutes over more, for a check that decides nothing.
MOST_CROSSED_ANSWERS = 50_000
CEILING = (
    "The interaction was not found in log odds, so it may only mean that shares near 0% or 100% "
    "have less room to move.",
    "Use items whose shares lie further from 0% and 100%, or add items.",
)


def predictors(layout: Layout) -> dict[str, list[float]]:
    """The fixed effects, with a value for each side. The coefficient of `focal` is the contrast."""
    contrast, sides = layout.contrast, layout.sides
    if not contrast.interaction:
        return {"focal": [sum(it) if contrast.trend else 1 - sum(it) for it in sides]}
    count = len(contrast.interaction)
    subsets = (it for size in range(count, 0, -1) for it in combinations(range(count), size))
    return {
        f"x{number}" if number else "focal": [prod(0.5 - it[at] for at in subset) for it in sides]
        for number, subset in enumerate(subsets)
    }


def offset(layout: Layout) -> float | None:
    """The value that a level is set against, on the model's scale."""
    against = layout.contrast.against
    return float(logit(against)) if layout.binary and against is not None else against


def mixed_effect(outcomes: Outcomes, plan: AnalysisPlan) -> Estimate:
    layout = outcomes.layout
    if "glmm" not in plan.analysis.methods:
        return skipped("The method glmm is not in analysis.methods.")
    if plan.analysis.engine != "lme4":
        return skipped("This model needs R's lme4, and the engine is statsmodels.")
    if outcomes.repeated_people and len(outcomes.rows) > MOST_CROSSED_ANSWERS:
        return skipped(f"This model is slow with over {MOST_CROSSED_ANSWERS:,} people's answers.")
    if (~np.isnan(outcomes.values)).sum() < FEWEST_ITEMS:
        return not_estimable(f"This model needs at least {FEWEST_ITEMS} items.")
    units = {"item": outcomes.item}
    if outcomes.prompt.max() >= len(layout.items):
        units["wording"] = outcomes.prompt
    if outcomes.repeated_people:
        units["participant"] = outcomes.person
    fixed = {name: np.array(it)[outcomes.side] for name, it in predictors(layout).items()}
    terms = [*fixed, *(f"(1 | {unit})" for unit in units)]
    if (base := offset(layout)) is not None:
        fixed["base"], terms = np.full(len(outcomes.rows), base), ["0", *terms, "offset(base)"]
    data = pd.DataFrame({"outcome": outcomes.outcome, **fixed, **units}).dropna()
    if data.groupby("wording" if "wording" in units else "item")["outcome"].nunique().max() < 2:
        return not_estimable("No version's answers ever varied.")
    from retold.statistics.lme4 import fit_in_r

    try:
        if outcomes.binary:
            # Sums give the same model as single answers, in far fewer rows.
            sums = data.groupby([*units, *fixed], as_index=False)
            counts = sums.agg(chosen=("outcome", "sum"), asked=("outcome", "size"))
            fit = fit_logistic(f"cbind(chosen, asked - chosen) ~ {' + '.join(terms)}", counts)
        else:
            fit = fit_in_r(f"outcome ~ {' + '.join(terms)}", data)
    except FitError as error:
        return not_estimable(str(error))
    result = fit.effect({"focal": 1}, plan.analysis.alpha).counting(data["item"].nunique(), "items")
    scale = outcomes.item_scale
    ends = outcomes.ends if layout.between else (scale.low, scale.high)
    return result if outcomes.binary else on_scale(result, *ends)


def in_log_odds(outcomes: Outcomes, alpha: float) -> Estimate:
    """The deciding test again, on the log odds of each side's share, by the delta method.

    It stands in for the logistic mixed model where that cannot be fitted.
    """
    if not np.isfinite(outcomes.sides).any(axis=1).all():
        return not_estimable("A side of the contrast has no valid answer.")
    shares = np.nanmean(outcomes.sides, axis=1)
    counts = np.bincount(outcomes.side, outcomes.valid)
    # Half an answer each way keeps a share of 0% or 100% finite.
    chances = (shares.clip(0, 1) * counts + 0.5) / (counts + 1)
    slopes, side = 1 / (chances * (1 - chances)), outcomes.side
    given = logit(chances)[side] + slopes[side] * (outcomes.given - shares[side])
    result = of_valid_answers([replace(outcomes, given=given, linearised=True)], alpha)
    # A side whose answers were all alike shows no error of its own.
    unseen = float((slopes / counts)[np.isclose(shares, 0) | np.isclose(shares, 1)].sum())
    if not unseen or np.isnan(result.estimate):
        return result
    parts = [Part(unseen, np.inf), *([Part(result.se**2, result.df)] if result.se > 0 else [])]
    return replace(student(result.estimate, parts, alpha), n=result.n, unit=result.unit)


def for_refit(layout: Layout) -> dict[str, object]:
    """The contrast as refit.R takes it, all in text. A side's number is a sum of its parts'."""
    design, contrast = layout.design, layout.contrast

    def part(levels: dict[str, str]) -> str:
        number = 0
        for it in layout.terms:
            own = it.side_of(levels[it.factor]) if it.factor in levels else 0
            number = number * len(it.sides) + own
        return str(number)

    sheet = [it.factor for it in layout.terms if in_sheet(it.factor)]
    cells = [it for it in design.conditions if layout.contrast.uses(it)]
    return {
        "outcome": () if layout.by_key else contrast.outcome,
        "columns": list(wording_names(design.wordings[0], design)),
        "wordings": {
            "\n".join(wording_names(it, design).values()): part(
                {name: sheet_level(it, name) for name in sheet}
            )
            for it in layout.wordings
        },
        "cells": {
            f"{it.model}\n{it.name}": part({name: cell_level(it, name) for name in CELL_FACTORS})
            for it in cells
        },
        "values": {
            "\n".join(it): part(dict(zip(REPLY_FACTORS, it, strict=True))) for it in contrast.values
        },
        "places": {
            f"{place.model}\n{place.name}": [f"{it.model}\n{it.name}" for it in own]
            for place, own in layout.places.items()
        },
        "recorded": list(design.recorded),
        "predictors": {name: list(map(str, it)) for name, it in predictors(layout).items()},
        "offset": [] if (base := offset(layout)) is None else [repr(base)],
    }
