"""A studentised permutation test of content labels, allowing for chains' own preferences.

Each unit has a focal and a reference value, which are the same number unless it was seen on both
sides. A rearrangement shuffles the units within their story and swaps each one's two values at
random. So it is a permutation test for plain propositions, and a sign-flip test for pairs.
"""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from retold.statistics.estimate import TOLERANCE, Booleans, Floats, Integers

# Rearrangements are made in blocks of about this many numbers, to bound memory.
BLOCK = 250_000


@dataclass(frozen=True)
class Scores:
    """How often each member was kept, and each chain's share of the error in that mean."""

    means: Floats
    # Members by chains. The squares in a row add up to the variance of its mean.
    deviations: Floats
    chain_df: int

    def where(self, chosen: Booleans) -> "Scores":
        return Scores(self.means[chosen], self.deviations[chosen], self.chain_df)

    @property
    def step(self) -> float:
        """How far the mean over all members moves if one chain changes its mind about one."""
        return 1 / (len(self.means) * (self.chain_df + 1))


class Comparison:
    """The regression of retention on side, with an intercept for each story.

    Its variance is the sandwich over units, with each unit's term corrected for its leverage. For
    one story that is Welch's variance, and for pairs it is that of the paired t test.
    """

    def __init__(self, unit: Integers, family: Integers, focal: Booleans) -> None:
        """Each has an entry for each member. A family's units must be numbered consecutively."""
        _, first, self.unit = np.unique(unit, return_index=True, return_inverse=True)
        _, self.starts, self.story = np.unique(
            family[first], return_index=True, return_inverse=True
        )
        self.side = np.where(focal, 0, 1)
        self.size = len(first)
        # Here and below, the first axis is the side: focal, then reference.
        self.counts = np.zeros((2, self.size))
        np.add.at(self.counts, (self.side, self.unit), 1)
        in_story = np.add.reduceat(self.counts, self.starts, axis=1)[:, self.story]
        self.story_total = in_story.sum(axis=0)
        self.centred_side = np.stack([in_story[1], -in_story[0]]) / self.story_total
        information = (self.counts * self.centred_side**2).sum(axis=0)
        self.weights = self.counts * self.centred_side / information.sum()
        imbalance = (self.counts * self.centred_side).sum(axis=0)
        leverage = imbalance**2 / self.story_total / information + information / information.sum()
        self.inflation = 1 / np.maximum(1 - leverage, TOLERANCE)

    def by_unit(self, values: Floats) -> Floats:
        """From members by columns, to sides by columns by units."""
        sums = np.zeros((2, self.size, values.shape[1]))
        np.add.at(sums, (self.side, self.unit), values)
        means = sums / np.maximum(self.counts, 1)[..., None]
        filled: Floats = np.where(self.counts[..., None] > 0, means, means[::-1])
        return filled.transpose(0, 2, 1)

    def fit(self, values: Floats) -> tuple[Floats, Floats]:
        """The estimate and its variance, for each column of sides by columns by units."""
        estimates, terms = self._residual_terms(values)
        return estimates, terms**2 @ self.inflation

    def fit_one(self, values: Floats) -> tuple[float, float, float]:
        """`fit` for one column, and Satterthwaite's degrees of freedom for the variance.

        They come from how much the units' terms vary, and are few when one or two make it up.
        """
        (estimate,), (terms,) = self._residual_terms(values)
        squares = terms**2 * self.inflation
        unevenness = max(float(squares.var(ddof=1)) * self.size, TOLERANCE**4)
        most = max(1, self.size - len(self.starts) - 1)
        df = np.clip(2 * squares.sum() ** 2 / unevenness, 1, most)
        return float(estimate), float(squares.sum()), float(df)

    def unit_values(self, values: Floats) -> Floats:
        """For one column: a value for each unit, whose mean and error are those of `fit`."""
        (estimate,), (terms,) = self._residual_terms(values)
        terms = terms * np.sqrt(self.inflation * self.size * (self.size - 1))
        return np.asarray(estimate + terms - terms.mean())

    def _residual_terms(self, values: Floats) -> tuple[Floats, Floats]:
        terms = values[0] * self.weights[0] + values[1] * self.weights[1]
        estimates = terms.sum(axis=1)
        totals = values[0] * self.counts[0] + values[1] * self.counts[1]
        story_means = np.add.reduceat(totals, self.starts, axis=1)[:, self.story] / self.story_total
        terms -= story_means * self.weights.sum(axis=0)
        terms -= np.outer(estimates, (self.weights * self.centred_side).sum(axis=0))
        return estimates, terms

    def preference_variance(self, deviations: Floats) -> float:
        """What chains' preferences add: variance between chains that units do not account for."""
        estimates, variances = self.fit(self.by_unit(deviations))
        return max(0.0, float((estimates**2).sum() - variances.sum()))

    def rearranged(
        self, values: Floats, resamples: int, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        """`fit` for random rearrangements of one column."""
        flat = values.ravel()
        block = max(1, BLOCK // self.size)
        fits = []
        for start in range(0, resamples, block):
            shape = (min(block, resamples - start), self.size)
            order = np.argsort(rng.random(shape) + self.story, axis=1)
            swap = rng.integers(2, size=shape) * self.size
            fits.append(self.fit(flat[np.stack([order + swap, order + self.size - swap])]))
        estimates, variances = np.concatenate(fits, axis=1)
        return estimates, variances


@dataclass(frozen=True)
class PermutationTest:
    estimate: float
    se: float
    # The absolute value of estimate / se in each rearrangement.
    null: Floats
    variance_df: float

    @property
    def statistic(self) -> float:
        return abs(self.estimate) / self.se

    @property
    def p(self) -> float:
        return share_as_extreme(self.null, self.statistic)

    def critical_value(self, alpha: float) -> float:
        """The statistic must pass this for p to be at most alpha."""
        allowed = int(alpha * (len(self.null) + 1) + TOLERANCE)
        return float(np.sort(self.null)[-allowed]) + TOLERANCE if allowed else np.inf

    def interval(self, alpha: float) -> tuple[float, float]:
        """Excludes zero exactly when p is at most alpha.

        The shuffles' critical value is right at zero. Elsewhere it is too small for sparse data,
        so Student's is used where that is greater.
        """
        at_zero = self.critical_value(alpha)
        far = max(at_zero, float(stats.t.isf(alpha / 2, self.variance_df)))
        near = at_zero if self.p <= alpha else far
        below, above = (near, far) if self.estimate > 0 else (far, near)
        return self.estimate - below * self.se, self.estimate + above * self.se


def share_as_extreme(null: Floats, statistic: float) -> float:
    return (1 + int((null + TOLERANCE >= statistic).sum())) / (1 + len(null))


def permutation_test(
    comparison: Comparison,
    scores: Scores,
    resamples: int,
    rng: np.random.Generator,
    chain_rng: np.random.Generator | None = None,
) -> PermutationTest | None:
    """None if no rearrangement of the labels would change anything."""
    values = comparison.by_unit(scores.means[:, None])
    estimate, variance, df = comparison.fit_one(values)
    estimates, variances = comparison.rearranged(values, resamples, rng)
    if np.abs(estimates).max() < TOLERANCE:
        return None
    # A floor, so that sides which are perfectly apart are the strongest evidence.
    # One chain's change of mind may touch only one of its steps, so the floor lies well below it.
    least = (scores.step / 10) ** 2
    variance = max(variance, least)
    null = estimates * np.sqrt(variance / np.maximum(variances, least))
    # Turned to the estimate's side, so that p is the same whichever way a difference is taken.
    null *= np.copysign(1, estimate)
    if scores.chain_df and (preference := comparison.preference_variance(scores.deviations)):
        # Shuffling labels hides the chains' preferences. Their error is added back as a second
        # t variable, as in Behrens and Fisher's test.
        null += preference**0.5 * (chain_rng or rng).standard_t(scores.chain_df, resamples)
        variance += preference
    se = float(variance**0.5)
    return PermutationTest(estimate, se, np.abs(null) / se, df)
