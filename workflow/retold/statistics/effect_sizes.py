"""Standardised effect sizes, with intervals that exclude zero exactly when the test's own do."""

from math import asin, hypot, isnan, nan, sqrt
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtri

from retold.statistics.estimate import TOLERANCE
from retold.statistics.frames import flags
from retold.tables.columns import TableRow

PLACE = ("experiment", "contrast", "model")
# A passing column of `effects`: true where both sides are shares that people's sample may correct.
OF_SHARES = "of_shares"
OVERSHOT = "A corrected share fell outside 0% to 100%, and is given at that end."


class EffectSize(NamedTuple):
    """The columns of `effects` that have these names."""

    effect_size_kind: str | None = None
    effect_size: float = nan
    effect_size_low: float = nan
    effect_size_high: float = nan


def cohens_d(
    estimate: float, low: float, high: float, sd: float, df: float, alpha: float
) -> tuple[float, float, float]:
    """The estimate in SDs, and its interval.

    That combines the estimate's interval with the SD's, which has `df` degrees of freedom (Donner
    & Zou, 2012). So 10 [5, 15] with an SD of 20 from 31 units gives 0.50 [0.24, 0.80].
    """
    most, least = (sd * sqrt(df / chdtri(df, tail)) for tail in (1 - alpha / 2, alpha / 2))

    def lower_end(value: float, end: float) -> float:
        # The root of (value - d * sd)² = margin² + (d * slack)², in a form that never divides by 0.
        margin, slack = value - end, most - sd if end > 0 else sd - least
        rest = value**2 - margin**2
        root = sqrt((margin * sd) ** 2 + rest * slack**2)
        if end > 0:
            return rest / (value * sd + root)
        return (value * sd - root) / (sd**2 - slack**2)

    return estimate / sd, lower_end(estimate, low), -lower_end(-estimate, -high)


def cohens_h(difference: float, middle: float) -> float:
    """For two shares that lie either side of `middle`: 60% against 40% is 0.40."""
    first, second = np.clip([middle + difference / 2, middle - difference / 2], 0, 1)
    return 2 * (asin(sqrt(first)) - asin(sqrt(second)))


def effect_size(row: TableRow, cells: list[TableRow], alpha: float) -> EffectSize:
    """`cells` are the rows that a pooled test combines, or else the row itself."""
    ends = row["estimate"], row["ci_low"], row["ci_high"]
    if row["scale"] == "logit" or any(map(isnan, ends)):
        return EffectSize()
    sds = [sd for it in cells for sd in (it["focal_sd"], it["reference_sd"]) if not isnan(sd)]
    if any(it["method"] == "corrected" for it in cells) or (row.get(OF_SHARES) is True and not sds):
        # Corrected codes have a mean, but no SD that describes anything.
        middle = (row["focal_mean"] + row["reference_mean"]) / 2
        return EffectSize("h", *(cohens_h(it, middle) for it in ends))
    if not sds or (sd := hypot(*sds) / sqrt(len(sds))) < TOLERANCE:
        return EffectSize()
    # Two sides may share their units, so they count once toward the SD's degrees of freedom.
    units = min((it["n"] for it in cells if not pd.isna(it["n"])), default=2)
    return EffectSize("d", *cohens_d(*ends, sd, max(1, units - 1), alpha))


def with_possible_shares(effects: pd.DataFrame) -> pd.DataFrame:
    """A correction can overshoot. Its shares are cut back only now, so that no pool is biased."""
    means = effects[["focal_mean", "reference_mean"]]
    shares = flags(effects[OF_SHARES]) | flags(effects["method"] == "corrected")
    over = shares & ((means - 0.5).abs() > 0.5 + TOLERANCE).any(axis=1)
    effects.loc[over, list(means)] = means[over].clip(0, 1)
    effects.loc[over, "note"] = (effects["note"][over].fillna("") + f" {OVERSHOT}").str.strip()
    return effects


def with_effect_sizes(effects: pd.DataFrame, alpha: float) -> pd.DataFrame:
    rows = [{str(name): it for name, it in row.items()} for row in effects.to_dict("records")]
    pools: dict[tuple[str, ...], list[TableRow]] = {}
    for row in rows:
        if not pd.isna(row["pooled_in"]):
            pools.setdefault((*(row[it] for it in PLACE), row["pooled_in"]), []).append(row)
    sizes = [
        effect_size(row, pools.get((*(row[it] for it in PLACE), row["condition"]), [row]), alpha)
        for row in rows
    ]
    return effects.assign(**pd.DataFrame(sizes, effects.index))
