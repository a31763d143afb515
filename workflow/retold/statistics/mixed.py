"""A fitted mixed model, whichever engine fitted it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from retold.statistics.estimate import Estimate, Floats, not_estimable, skipped, wald
from retold.statistics.plan import AnalysisPlan

# glmer slows down sharply with size, and every cell, coder and contrast has a fit of its own.
MAX_LOGISTIC_ROWS = 10_000
# Odds of over three million to one only come from a fit that ran away.
MAX_LOGIT = 15


class FitError(Exception):
    """The engine gave no usable fit. The message is for the `note` column."""


@dataclass(frozen=True)
class MixedFit:
    terms: list[str]
    coefficients: Floats
    covariance: Floats
    # For each term; missing in a logistic model.
    df: Floats
    singular: bool
    warnings: str = ""

    def effect(self, weights: Mapping[str, float], alpha: float) -> Estimate:
        """The Wald test of a sum of terms, on the first one's degrees of freedom."""
        vector = np.array([weights.get(term, 0.0) for term in self.terms])
        estimate = float(vector @ self.coefficients)
        variance = float(vector @ self.covariance @ vector)
        if not variance > 0:
            return not_estimable("The fit gave no standard error.").noting(self.warnings)
        df = float(self.df[self.terms.index(next(iter(weights)))])
        return wald(estimate, variance**0.5, df, alpha, self.singular).noting(self.warnings)


def reason_to_skip_logistic(rows: int, plan: AnalysisPlan) -> Estimate | None:
    if plan.analysis.engine != "lme4":
        return skipped("This model needs R's lme4, and the engine is statsmodels.")
    if rows > MAX_LOGISTIC_ROWS:
        return skipped(f"This model is fitted to at most {MAX_LOGISTIC_ROWS:,} rows, not {rows:,}.")
    return None


def fit_logistic(formula: str, data: pd.DataFrame) -> MixedFit:
    from retold.statistics.lme4 import fit_in_r

    fit = fit_in_r(formula, data, logistic=True)
    if np.abs(fit.coefficients).max() > MAX_LOGIT:
        raise FitError("The outcomes are almost perfectly predicted, so the odds are unbounded.")
    return fit
