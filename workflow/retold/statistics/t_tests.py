"""The t tests that every kind uses, over a value for each item, question, story or other unit.

Every test is Student's, with three guards:

- The variance is never less than it would be if one answer had been different. So units that all
  agree are the strongest evidence, and no special case.
- On a bounded scale, each end of the interval counts one unit more, at the bound that it faces.
  Eight items cannot show that one in ten does not flip wholly. With several groups, each has half
  a unit more at each bound. The p-value counts none of these.
- The interval stays on its scale, and excludes zero exactly when p is at most alpha.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import hypot, inf, isfinite
from typing import NamedTuple

import numpy as np

from retold.statistics.estimate import (
    TOLERANCE,
    Booleans,
    Estimate,
    Floats,
    Integers,
    not_estimable,
    ratio,
    wald,
)
from retold.study.reach import least_p_of_t

# A significant effect's interval ends at least this share of the way from zero to Student's end.
SHORT_OF_ZERO = 0.1
# An interval this many times as wide as Student's has that one stated beside it.
MUCH_WIDER = 2


@dataclass(frozen=True)
class Scale:
    """What one unit's value can be. With 20 choices a side, an item's is Scale(-1, 1, 1 / 20)."""

    low: float = -inf
    high: float = inf
    # How far one changed answer, code or word moves a unit's value; 0 if that is unknown.
    step: float = 0.0
    # Whether one unit could lie at a bound. A mean over many propositions hardly can.
    reached: bool = True
    # How far from zero a rare unit is taken to lie, if not as far as the bounds.
    rare: float = inf


UNBOUNDED = Scale()


class Part(NamedTuple):
    """One source of error in an estimate."""

    variance: float
    df: float


class Grouping(NamedTuple):
    """Units that fall into independent groups, such as the items at each level of a factor."""

    # Each unit's group, as a place in `weights`.
    of_unit: Integers
    # Each group's weight in the estimate: (1, -1) for a difference.
    weights: tuple[float, ...] = (1.0,)

    def split(self, values: Floats) -> list[tuple[float, Floats]]:
        """As `groups_test` takes them. The units are along the last axis."""
        return [(it, values[..., self.of_unit == at]) for at, it in enumerate(self.weights) if it]

    def among(self, chosen: Booleans) -> "Grouping":
        return Grouping(self.of_unit[chosen], self.weights)

    @property
    def unit_weights(self) -> Floats:
        """Each unit's weight in the estimate."""
        return ratio(np.array(self.weights)[self.of_unit], np.bincount(self.of_unit)[self.of_unit])


def mean_test(
    values: Floats, alpha: float, scale: Scale = UNBOUNDED, unit: str = "units"
) -> Estimate:
    """The one-sample t test against zero. For a paired test, give the differences.

    Missing values are left out.
    """
    return groups_test([(1.0, values)], alpha, scale, unit)


def welch_test(
    focal: Floats, reference: Floats, alpha: float, scale: Scale = UNBOUNDED, unit: str = "units"
) -> Estimate:
    """Welch's test of two independent groups. `scale` is that of the values, not of their gap."""
    return groups_test([(1.0, focal), (-1.0, reference)], alpha, scale, unit)


def groups_test(
    groups: Sequence[tuple[float, Floats]],
    alpha: float,
    scale: Scale = UNBOUNDED,
    unit: str = "units",
    shared: Sequence[Part] = (),
) -> Estimate:
    """Tests a weighted sum of independent groups' means. Each group is its weight and its values.

    `shared` is error that the units have in common, and that their spread therefore cannot show.
    """
    groups = [(weight, values[~np.isnan(values)]) for weight, values in groups]
    sizes = [len(values) for _, values in groups]
    if min(sizes) < 2:
        mean = sum(weight * values.mean() for weight, values in groups) if min(sizes) else np.nan
        reason = f"At least two {unit} are needed{' on each side' if groups[1:] else ''}."
        return not_estimable(reason, float(mean)).counting(sum(sizes), unit)
    mean, parts = _moments(groups, scale.step)
    if sum(part.variance for part in (*parts, *shared)) < TOLERANCE**2:
        reason = f"All {unit} gave the same value, so its error is unknown."
        return not_estimable(reason, mean).counting(sum(sizes), unit)
    result = student(mean, [*parts, *shared], alpha)
    if scale.reached and isfinite(scale.high - scale.low):
        result = widened(result, _with_exceptions(groups, scale, shared, alpha))
    ends = np.sort([[weight * scale.low, weight * scale.high] for weight, _ in groups]).sum(axis=0)
    if least_se := scale.step * hypot(*(weight / len(values) for weight, values in groups)):
        largest_t = float(np.abs(ends).max()) / least_se
        result = replace(result, least_p=least_p_of_t(largest_t, sum(sizes) - len(sizes)))
    return on_scale(result, *ends).counting(sum(sizes), unit)


def _with_exceptions(
    groups: Sequence[tuple[float, Floats]], scale: Scale, shared: Sequence[Part], alpha: float
) -> Estimate:
    """The interval as it would be if a rare unit at a bound had been seen."""
    ends, low, high = [], max(scale.low, -scale.rare), min(scale.high, scale.rare)
    for bounds in [(low, high)] if groups[1:] else [(low,), (high,)]:
        mean, parts = _moments(groups, scale.step, bounds)
        test = student(mean, [*parts, *shared], alpha)
        ends += [test.ci_low, test.ci_high]
    return Estimate(ci_low=min(ends), ci_high=max(ends))


def _moments(
    groups: Sequence[tuple[float, Floats]], step: float, bounds: Sequence[float] = ()
) -> tuple[float, list[Part]]:
    """The estimate and each group's error. Each group gains one unit, shared between `bounds`."""
    estimate, parts, added = 0.0, [], 1 / max(1, len(bounds))
    for weight, values in groups:
        count = len(values) + added * len(bounds)
        mean = (values.sum() + added * sum(bounds)) / count
        squares = ((values - mean) ** 2).sum() + added * sum((it - mean) ** 2 for it in bounds)
        variance = max(squares / (count - 1), step**2 / count)
        estimate += weight * float(mean)
        parts.append(Part(weight**2 * variance / count, count - 1))
    return float(estimate), parts


def student(estimate: float, parts: Sequence[Part], alpha: float) -> Estimate:
    """A t test whose variance is a sum of parts, with Satterthwaite's degrees of freedom."""
    variance = sum(part.variance for part in parts)
    shares = sum((part.variance / variance) ** 2 / part.df for part in parts)
    df = max(1.0, 1 / shares) if shares else np.nan
    return wald(estimate, float(variance**0.5), float(df), alpha)


def widened(result: Estimate, padded: Estimate) -> Estimate:
    """Stretches the interval to cover another. One that excluded zero still does."""
    low, high = min(result.ci_low, padded.ci_low), max(result.ci_high, padded.ci_high)
    if result.ci_low > 0:
        low = max(low, SHORT_OF_ZERO * result.ci_low)
    if result.ci_high < 0:
        high = min(high, SHORT_OF_ZERO * result.ci_high)
    return replace(result, ci_low=low, ci_high=high)


def on_scale(result: Estimate, low: float, high: float) -> Estimate:
    """Cuts the interval where it passes the least or the greatest effect that is possible.

    The estimate is cut too, since a correction by a sample can overshoot.
    """
    estimate, *ends = np.clip([result.estimate, result.ci_low, result.ci_high], low, high).tolist()
    return replace(result, estimate=estimate, ci_low=ends[0], ci_high=ends[1])


def beside_student(
    result: Estimate, ends: tuple[float, float], raw: bool, alpha: float
) -> Estimate:
    """Notes the interval that a reader would work out from t, if the items' is much wider."""
    if result.unit != "items" or not result.se > 0:
        return result
    plain = on_scale(wald(result.estimate, result.se, result.df, alpha), *ends)
    if result.ci_high - result.ci_low < MUCH_WIDER * (plain.ci_high - plain.ci_low):
        return result
    shown = (f"{it:.2f}" if raw else f"{100 * it:.1f}" for it in (plain.ci_low, plain.ci_high))
    return result.noting(
        "The interval allows for a rare kind of item that so few could have missed; without that "
        f"allowance it is [{', '.join(shown).replace('-', '−')}]."
    )


def proportions_test(
    groups: Sequence[tuple[float, Floats]], alpha: float, unit: str = "units", against: float = 0
) -> Estimate:
    """`groups_test` for values of 0 and 1, by Agresti and Caffo's (2000) method.

    `against` is taken from the estimate, to test a share against a value.
    """
    weights = np.array([weight for weight, _ in groups])
    sizes = np.array([len(values) for _, values in groups])
    if sizes.min() < 2:
        return groups_test([(weight, it - against) for weight, it in groups], alpha, unit=unit)
    means = np.array([values.mean() for _, values in groups])
    # Two more successes and two more failures in all keep sparse counts honest.
    added, estimate = 2 / len(groups), float(weights @ means) - against

    def z_test(shares: Floats) -> Estimate:
        chances = (shares * sizes + added) / (sizes + 2 * added)
        variance = weights**2 @ (chances * (1 - chances) / (sizes + 2 * added))
        return wald(float(weights @ chances) - against, float(variance) ** 0.5, np.nan, alpha)

    test = replace(
        z_test(means), least_p=min(z_test(1.0 * it).p for it in (weights > 0, weights < 0))
    )
    low, high = min(test.ci_low, estimate), max(test.ci_high, estimate)
    result = replace(test, estimate=estimate, ci_low=low, ci_high=high)
    ends = weights[weights < 0].sum() - against, weights[weights > 0].sum() - against
    return on_scale(result, *ends).counting(int(sizes.sum()), unit)


def crossed_test(
    table: Floats, alpha: float, scale: Scale = UNBOUNDED, unit: str = "units"
) -> Estimate:
    """The quasi-F test (Clark, 1973) of a table's mean, where rows and columns are both samples.

    For example people by items, or wordings by items. `unit` names the columns. Cells may be NaN.
    """
    table = table[:, ~np.isnan(table).all(axis=0)]
    means = np.nanmean(table, axis=0)
    return groups_test(
        [(1.0, means)], alpha, scale, unit, shared_error(means, deviations_of(table))
    )


def deviations_of(table: Floats) -> Floats:
    """Each row's part in the error of each column's mean, as `shared_error` takes them."""
    counts = (~np.isnan(table)).sum(axis=0)
    residuals = table - ratio(np.nansum(table, axis=0), counts)
    return np.nan_to_num(ratio(residuals, np.sqrt(counts * (counts - 1))))


def shared_error(
    means: Floats, deviations: Floats, df: int | None = None, grouping: Grouping | None = None
) -> list[Part]:
    """What a second kind of unit, such as people, adds to the error of a test over `means`.

    `deviations` has a row for each person and a column for each of the means: that person's part
    in its error, so that a column's squares add up to its variance. `df` is the people's.
    """
    rows, columns = deviations.shape
    grouping = grouping or Grouping(np.zeros(columns, int))
    groups = grouping.split(deviations)
    if rows < 2 or min(own.shape[1] for _, own in groups) < 2:
        return []
    df, columns = df or rows - 1, sum(own.shape[1] - 1 for _, own in groups) + 1
    of_rows = float(((deviations @ grouping.unit_weights) ** 2).sum())
    of_columns = sum(it**2 * float(own.var(ddof=1)) / len(own) for it, own in grouping.split(means))
    residual = sum(it**2 * float(own.var(1, ddof=1).sum()) / own.shape[1] for it, own in groups)
    # Each kind's own component is cut off at zero.
    parts = [Part(residual - of_columns, df * (columns - 1))] if residual > of_columns else []
    if of_rows > residual:
        parts += [Part(of_rows, df), Part(-residual, df * (columns - 1))]
    return parts


def jackknife_values(estimate: float, without: Floats) -> Floats:
    """A value for each unit, whose mean is the estimate and whose error is the jackknife's.

    `without` is the estimate with each unit left out in turn. Give the result to `mean_test`.
    """
    return np.asarray(estimate + (len(without) - 1) * (without.mean() - without))


def ratio_values(totals: Floats, weights: Floats) -> Floats:
    """The same for a ratio of two sums, as where some units count only in part."""
    mean = totals.sum() / weights.sum()
    return np.asarray(mean + (totals - mean * weights) / weights.mean())
