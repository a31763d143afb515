"""What every method returns, and the pieces that they share."""

from dataclasses import dataclass, replace
from math import nan
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from retold.core.files import digest
from retold.tables.columns import TableRow

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Booleans = NDArray[np.bool_]
Status = Literal["ok", "singular", "not_estimable", "skipped"]

# Differences between proportions that are smaller than this are rounding error.
TOLERANCE = 1e-9


@dataclass(frozen=True)
class Estimate:
    estimate: float = nan
    se: float = nan
    df: float = nan
    ci_low: float = nan
    ci_high: float = nan
    p: float = nan
    # The p-value that the most extreme data would have given; 0 if negligible or unknown.
    least_p: float = 0.0
    # What sets that limit, if not the number of units: "999 resamples", for example.
    limited_by: str = ""
    n: int | None = None
    unit: str | None = None
    status: Status = "ok"
    note: str = ""
    # What else could explain the result, and how to find out. See `doubting`.
    caution: str = ""
    would_settle: str = ""
    # The least and the greatest estimate that what is missing allows.
    bound_low: float = nan
    bound_high: float = nan
    focal_mean: float = nan
    focal_sd: float = nan
    reference_mean: float = nan
    reference_sd: float = nan

    def noting(self, *notes: str) -> Self:
        return replace(self, note=" ".join(filter(None, (self.note, *notes))))

    def doubting(self, cause: str, would_settle: str) -> Self:
        """Something else could explain the result, so a significant one is `inconclusive`.

        Both are whole sentences. A blank cause changes nothing.
        """
        if not cause:
            return self
        steps = self.would_settle
        steps = steps if would_settle in steps else f"{steps} {would_settle}".strip()
        return replace(self, caution=f"{self.caution} {cause}".strip(), would_settle=steps)

    def untestable(self, reason: str) -> Self:
        """Keeps the estimate and the sides' means, and drops the test. A blank reason keeps all."""
        if not reason:
            return self
        dropped = replace(self, se=nan, df=nan, ci_low=nan, ci_high=nan, p=nan)
        return replace(dropped, status="not_estimable", caution="", would_settle="").noting(reason)

    def describing(self, focal: Floats, reference: Floats) -> Self:
        """With each side's mean and SD, from a value for each of its units."""
        return replace(
            self,
            focal_mean=float(focal.mean()),
            focal_sd=float(focal.std(ddof=1)) if len(focal) > 1 else nan,
            reference_mean=float(reference.mean()),
            reference_sd=float(reference.std(ddof=1)) if len(reference) > 1 else nan,
        )

    def counting(self, n: int, unit: str) -> Self:
        return replace(self, n=n, unit=unit)

    def row(self) -> TableRow:
        return dict(vars(self))


def not_estimable(reason: str, estimate: float = nan) -> Estimate:
    """No test is possible. The plain difference is still given, where there is one."""
    return Estimate(estimate, status="not_estimable", note=reason)


def skipped(reason: str) -> Estimate:
    return Estimate(status="skipped", note=reason)


def wald(estimate: float, se: float, df: float, alpha: float, singular: bool = False) -> Estimate:
    """A t test with its interval, or a z test if `df` is missing."""
    freedom = np.inf if np.isnan(df) else df
    margin = -float(stdtrit(freedom, alpha / 2)) * se
    p = 2 * float(stdtr(freedom, -abs(estimate / se)))
    result = Estimate(estimate, se, df, estimate - margin, estimate + margin, p)
    if singular:
        return replace(result, status="singular", note="A random effect's variance is zero.")
    return result


def generator(seed: int, *identity: str) -> np.random.Generator:
    """Random numbers that depend on one row alone, so that other rows can come and go."""
    return np.random.default_rng(int(digest([seed, *identity]), 16))


def ratio(numerator: Floats | Integers, denominator: Floats | Integers) -> Floats:
    """Missing wherever the denominator is zero."""
    quotient: Floats = numerator / np.where(denominator == 0, nan, denominator)
    return quotient
