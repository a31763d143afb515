"""The `chains` method: does the model favour these very propositions, from chain to chain?"""

import numpy as np
import pandas as pd

from retold.statistics.estimate import TOLERANCE, Estimate, Floats, not_estimable, wald
from retold.statistics.proportions import FOCAL, REFERENCE

NO_CODES = "No output has codes on both sides of the contrast."
ONE_CHAIN = "At least two chains are needed."


def chain_differences(proportions: pd.DataFrame) -> Floats:
    """Focal minus reference in each chain, averaged over the steps where both were coded."""
    by_side = proportions.pivot(index=["chain", "step"], columns="side", values="proportion")
    by_side = by_side.reindex(columns=[FOCAL, REFERENCE])
    differences = (by_side[FOCAL] - by_side[REFERENCE]).dropna()
    return differences.groupby("chain").mean().to_numpy(dtype=float)


def paired_t(differences: Floats, alpha: float) -> Estimate:
    chains = len(differences)
    if chains == 0:
        return not_estimable(NO_CODES)
    mean = float(differences.mean())
    if chains == 1:
        result = not_estimable(ONE_CHAIN, mean)
    elif np.ptp(differences) < TOLERANCE:
        result = not_estimable("Every chain gave the same difference, so it has no error.", mean)
    else:
        result = wald(mean, float(differences.std(ddof=1)) / chains**0.5, chains - 1, alpha)
    return result.counting(chains, "chains")
