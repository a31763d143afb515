"""From p-values to conclusions, by one rule."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from retold.statistics.frames import flags


def holm(p: pd.Series, others: int = 0) -> pd.Series:
    """Holm's step-down adjustment, with `others` further tests that failed.

    A missing p is not a test, and stays missing.
    """
    ordered = p.dropna().sort_values()
    scaled = ordered * (np.arange(len(ordered), 0, -1) + others)
    return scaled.cummax().clip(upper=1).reindex(p.index)


def adjusted(table: pd.DataFrame, *family: str) -> pd.Series:
    return table.groupby(list(family), observed=True)["p"].transform(holm).astype(float)


def conclusion(estimate: float, p_holm: float, direction: str, alpha: float) -> str:
    if np.isnan(p_holm):
        return "not_estimable"
    if p_holm > alpha:
        return "not_supported"
    as_predicted = direction == "two_sided" or (estimate > 0) == (direction == "greater")
    return "supported" if as_predicted else "opposite"


def concluded(effects: pd.DataFrame, alpha: float, tests_lost: Mapping[str, int]) -> pd.DataFrame:
    p_holm = adjusted(effects, "experiment", "coder", "method", "exploratory")
    # The rows that decide are one family, even where their coders or methods differ.
    deciding = effects[flags(effects["primary"])]
    for (experiment, exploratory), family in deciding.groupby(["experiment", "exploratory"]):
        p_holm.update(holm(family["p"], 0 if exploratory else tests_lost.get(str(experiment), 0)))
    rows = zip(
        effects["estimate"], p_holm, effects["direction"], flags(effects["primary"]), strict=True
    )
    conclusions = [
        conclusion(estimate, p, direction, alpha) if primary else None
        for estimate, p, direction, primary in rows
    ]
    return effects.assign(p_holm=p_holm, conclusion=pd.Series(conclusions, effects.index))
