"""From p-values to conclusions, by one rule."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import pandas as pd

from retold.statistics.equivalence import size_tests
from retold.statistics.estimate import Floats
from retold.statistics.frames import flags, records
from retold.tables.columns import TableRow

CHECK_THE_CODER = "Have a person check a sample of the codes, with `retold sheets export`."


def holm(p: pd.Series, others: int = 0) -> pd.Series:
    """Holm's step-down adjustment, with `others` further tests that failed.

    A missing p is not a test, and stays missing.
    """
    return pd.Series(_step_down(p.to_numpy(float), others), p.index)


def _step_down(given: Floats, others: int = 0) -> Floats:
    order = np.argsort(given)[: np.count_nonzero(~np.isnan(given))]
    scaled = given[order] * (np.arange(len(order), 0, -1) + others)
    result = np.full(len(given), np.nan)
    result[order] = np.maximum.accumulate(scaled).clip(max=1)
    return result


def adjusted(table: pd.DataFrame, *family: str) -> pd.Series:
    p, p_holm = table["p"].to_numpy(float), np.full(len(table), np.nan)
    for rows in table.groupby(list(family), observed=True).indices.values():
        p_holm[rows] = _step_down(p[rows])
    return pd.Series(p_holm, table.index)


def conclusion(row: TableRow, alpha: float) -> str:
    """A significant result is `supported` or `opposite` only if nothing stands beside it."""
    if np.isnan(row["p_holm"]):
        return "not_estimable"
    if row["p_holm"] > alpha:
        return "not_supported"
    if row["provisional"]:
        return "unchecked"
    if row["caution"]:
        return "inconclusive"
    direction = row["direction"]
    as_predicted = direction == "two_sided" or (row["estimate"] > 0) == (direction == "greater")
    return "supported" if as_predicted else "opposite"


def equivalence(row: TableRow, p_outside: float, alpha: float) -> str | None:
    if np.isnan(p_inside := row["p_equivalence_holm"]):
        return None
    if row["caution"] or min(p_inside, p_outside) > alpha:
        return "inconclusive"
    return "equivalent" if p_inside <= alpha else "larger"


def in_families(effects: pd.DataFrame, p: pd.Series, tests_lost: Mapping[str, int]) -> Floats:
    by_method = adjusted(effects.assign(p=p), "experiment", "coder", "method", "exploratory")
    p_holm, given = by_method.to_numpy(copy=True), p.to_numpy(float)
    # The rows that decide are one family, even where their coders or methods differ.
    families = defaultdict(list)
    for at, (primary, *family) in enumerate(
        zip(flags(effects["primary"]), effects["experiment"], effects["exploratory"], strict=True)
    ):
        if primary:
            families[tuple(family)].append(at)
    for (experiment, exploratory), rows in families.items():
        p_holm[rows] = _step_down(given[rows], 0 if exploratory else tests_lost.get(experiment, 0))
    return p_holm


def concluded(effects: pd.DataFrame, alpha: float, tests_lost: Mapping[str, int]) -> pd.DataFrame:
    """Fills the columns that follow from a kind's own."""
    sizes = pd.DataFrame([size_tests(row, alpha) for row in records(effects)], effects.index)
    p_holm, inside, outside = (
        in_families(effects, p, tests_lost) for p in (effects["p"], sizes[0], sizes[1])
    )
    ratio = (effects["estimate"] / effects["se"]).where((effects["se"] > 0) & effects["p"].notna())
    effects = effects.assign(
        p_holm=p_holm,
        statistic=effects["statistic"].fillna(ratio),
        p_equivalence=sizes[0],
        p_equivalence_holm=inside,
        provisional=effects["provisional"].fillna(False),
        caution=effects["caution"].fillna(""),
    )
    rows = list(zip(records(effects), outside, flags(effects["primary"]), strict=True))
    words = [conclusion(row, alpha) if primary else None for row, _, primary in rows]
    against = [equivalence(row, p, alpha) if primary else None for row, p, primary in rows]
    steps = effects["would_settle"].fillna("")
    unchecked = np.array([word == "unchecked" for word in words])
    return effects.assign(
        conclusion=np.array(words, dtype=object),
        equivalence=np.array(against, dtype=object),
        would_settle=steps.mask(unchecked, (f"{CHECK_THE_CODER} " + steps).str.strip()),
    )
