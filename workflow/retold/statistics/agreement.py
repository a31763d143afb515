"""How well two coders agree, and how many of one's decisions the other should check."""

from math import nan

from retold.statistics.estimate import Integers
from retold.tables.columns import TableRow

# More decisions are of little use once the coder's error is this share of the variance, where it
# widens the interval by 5%; or once its standard error is this small.
ENOUGH_SHARE, ENOUGH_SE = 0.1, 0.01


def decisions_wanted(made: int, total: int, variance: float, se: float) -> float:
    """How many would leave little of the `variance` that the draw adds. It falls as 1/n − 1/N."""
    enough = max((se**2 - variance) * ENOUGH_SHARE / (1 - ENOUGH_SHARE), ENOUGH_SE**2)
    if variance <= enough:
        return made
    return 1 / ((1 / made - 1 / total) * enough / variance + 1 / total)


def agreement(counts: Integers) -> TableRow:
    """Cohen's κ and Krippendorff's α. Neither is defined if only one code was ever given."""
    # It is slow to import, and most analyses have no second coder.
    from statsmodels.stats.inter_rater import cohens_kappa

    total = int(counts.sum())
    kappa = alpha = nan
    if counts.diagonal().max() < total:
        kappa = float(cohens_kappa(counts, return_results=False))
        # For two coders and two codes: the disagreement seen, over that of codes paired by chance.
        absent, present = (int(it) for it in counts.sum(axis=0) + counts.sum(axis=1))
        alpha = 1 - (2 * total - 1) * (total - int(counts.trace())) / (absent * present)
    return {"n": total, "agreement": counts.trace() / total, "kappa": kappa, "alpha": alpha}
