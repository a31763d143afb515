"""An exact test that units' values are as likely to be negative as positive."""

from dataclasses import replace

import numpy as np
from scipy.special import gammaln

from retold.statistics.estimate import TOLERANCE, Estimate, Floats, Integers
from retold.statistics.t_tests import Scale, mean_test, ratio_values
from retold.study.reach import least_p_of_signs, out_of_reach

# The largest value is at most this many steps from zero.
STEPS = 96


def sign_flip_p(values: Floats) -> float:
    """The share of all ways to sign the values whose sum is as far from zero as theirs.

    The values are counted in whole steps, so the sum's distribution is a convolution of binomials.
    """
    steps = _in_steps(values[np.abs(values) > TOLERANCE])
    chances = np.ones(1)
    for size, count in zip(*np.unique(np.abs(steps[steps != 0]), return_counts=True), strict=True):
        ways = gammaln(np.arange(count + 1) + 1)
        binomial = np.exp(ways[-1] - ways - ways[::-1] - count * np.log(2))
        before, chances = chances, np.zeros(len(chances) + size * count)
        for start in range(min(size, len(before))):
            chances[start::size] = np.convolve(before[start::size], binomial)
    sums = 2 * np.arange(len(chances)) - (len(chances) - 1)
    return min(1.0, float(chances[np.abs(sums) >= abs(steps.sum())].sum()))


def _in_steps(values: Floats) -> Integers:
    """Rounded only if no coarse step fits them all. A test of the rounded values is still exact."""
    scaled = values / np.abs(values).max(initial=TOLERANCE)
    multiples = np.outer(np.arange(1, STEPS + 1), np.unique(np.abs(scaled)))
    fits = (np.abs(multiples - np.rint(multiples)) < 1e-6).all(axis=1)
    return np.asarray(np.rint(scaled * (fits.argmax() + 1 if fits.any() else STEPS / 4)), int)


def sign_flip_test(
    totals: Floats, alpha: float, scale: Scale, unit: str, shares: Floats | None = None
) -> Estimate:
    """The exact p-value, with the interval of `mean_test`. `totals` has a number a unit, or NaN.

    Where only a share of a unit is known, its total is what that share adds to the whole.
    """
    weights = np.ones(len(totals)) if shares is None else shares
    used = ~np.isnan(totals) & (weights > 0)
    totals, count = totals[used], int(used.sum())
    result = mean_test(ratio_values(totals, weights[used]) if count else totals, alpha, scale, unit)
    if result.status != "ok":
        return result
    result = replace(result, p=sign_flip_p(totals), df=np.nan, least_p=least_p_of_signs(count))
    if result.p > alpha and scale.low < 0:
        result = replace(result, ci_low=min(result.ci_low, 0), ci_high=max(result.ci_high, 0))
    return result.untestable(out_of_reach(result.least_p, alpha, f"{count} {unit}"))
