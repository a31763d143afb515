"""How well two coders agree."""

from math import nan

from statsmodels.stats.inter_rater import cohens_kappa

from retold.statistics.estimate import Integers
from retold.tables.columns import TableRow


def agreement(counts: Integers) -> TableRow:
    """Cohen's κ and Krippendorff's α. Neither is defined if only one code was ever given."""
    total = int(counts.sum())
    kappa = alpha = nan
    if counts.diagonal().max() < total:
        kappa = float(cohens_kappa(counts, return_results=False))
        # For two coders and two codes: the disagreement seen, over that of codes paired by chance.
        absent, present = (int(it) for it in counts.sum(axis=0) + counts.sum(axis=1))
        alpha = 1 - (2 * total - 1) * (total - int(counts.trace())) / (absent * present)
    return {"n": total, "agreement": counts.trace() / total, "kappa": kappa, "alpha": alpha}
