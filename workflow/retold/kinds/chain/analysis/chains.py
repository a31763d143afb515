"""The `chains` method: does the model favour these very propositions, from chain to chain?"""

import numpy as np
import pandas as pd

from retold.kinds.chain.analysis.proportions import FOCAL, REFERENCE
from retold.statistics.estimate import TOLERANCE, Estimate, Floats, not_estimable
from retold.statistics.t_tests import Scale, mean_test

NO_CODES = "No output has codes on both sides of the contrast."
ONE_CHAIN = "At least two chains are needed."
COPIES = "Every chain gave the same difference, so they are one observation."


def chain_means(proportions: pd.DataFrame) -> Floats:
    """Sides by chains, averaged over the steps where both sides were coded."""
    chains, chain = np.unique(proportions["chain"].to_numpy(dtype=int), return_inverse=True)
    steps, step = np.unique(proportions["step"].to_numpy(dtype=int), return_inverse=True)
    values, sides = proportions["proportion"].to_numpy(dtype=float), proportions["side"].to_numpy()
    grids = np.full((2, len(chains), len(steps)), np.nan)
    for grid, rows in zip(grids, (sides == FOCAL, sides == REFERENCE), strict=True):
        grid[chain[rows], step[rows]] = values[rows]
    both = ~np.isnan(grids).any(axis=0)
    means: Floats = np.nanmean(np.where(both, grids, np.nan)[:, both.any(axis=1)], axis=2)
    return means


def chain_differences(proportions: pd.DataFrame) -> Floats:
    focal, reference = chain_means(proportions)
    differences: Floats = focal - reference
    return differences


def chains_effect(proportions: pd.DataFrame, alpha: float, unit: str = "chains") -> Estimate:
    focal, reference = chain_means(proportions)
    if not len(focal):
        return not_estimable(NO_CODES)
    codes = int(proportions["total"].max()) * proportions["step"].nunique()
    return over_chains(focal - reference, codes, alpha, unit).describing(focal, reference)


def over_chains(differences: Floats, codes: int, alpha: float, unit: str = "chains") -> Estimate:
    """The t test of each chain's effect, which rests on about this many codes a side."""
    result = mean_test(differences, alpha, Scale(-1, 1, 1 / codes, reached=False), unit)
    # Sides that are wholly apart could not have differed from chain to chain.
    copies = len(differences) > 1 and np.ptp(differences) < TOLERANCE and abs(result.estimate) < 1
    return result.untestable(COPIES if copies else "")
