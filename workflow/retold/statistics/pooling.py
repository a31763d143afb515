"""One test for cells that differ only in their wording or their persona."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import nan
from statistics import fmean

import numpy as np
import pandas as pd

from retold.statistics.effect_sizes import OF_SHARES
from retold.statistics.estimate import Estimate, Floats, not_estimable
from retold.statistics.frames import records, stacked
from retold.statistics.missing import with_worst_case
from retold.statistics.plan import AnalysisPlan
from retold.statistics.t_tests import (
    UNBOUNDED,
    Grouping,
    Part,
    Scale,
    beside_student,
    deviations_of,
    groups_test,
    on_scale,
    shared_error,
    student,
)
from retold.study.pools import CROSSED, SAMPLE, Pool, pools_of
from retold.study.reach import as_tested
from retold.tables.columns import TableRow

POOLED = "pooled"
MISSING = (
    "What is missing from these cells could explain this result.",
    "Find out why it is missing, and run the study again with less lost.",
)
# What a pooled row takes from its cells, in which they are alike.
ALIKE = ("experiment", "contrast", "model", "coder", "scale")
NO_ERROR = Part(0, 1)


@dataclass(frozen=True)
class UnitValues:
    """What a kind puts under the key `by_unit` of a primary row, so that it can be pooled."""

    # A unit that several cells share has the same name in each.
    names: Sequence[str]
    # Their mean is the row's estimate, and their spread gives its error.
    values: Floats
    scale: Scale = UNBOUNDED
    # If anything is missing: the values with all of it against the effect, and with all for it.
    extremes: tuple[Floats, Floats] | None = None
    # Each cause that could explain a pooled effect, with what would settle it. A pool can be
    # significant where no cell is. If this is not given, the row's own caution stands in.
    doubts: Sequence[tuple[str, str]] | None = None
    # If the units fall into groups, the estimate is a weighted sum of the groups' means.
    grouping: Grouping | None = None
    # Error that every cell has alike, as from people who stand in each. Pooling cannot shrink it.
    common: Part = NO_ERROR


def with_pooled(effects: pd.DataFrame, plan: AnalysisPlan) -> pd.DataFrame:
    """Adds a deciding row for each contrast in each pool. Its cells' rows no longer decide."""
    if "by_unit" not in effects:
        return effects
    effects, added = effects.assign(pooled_in=None), []
    given = effects[[isinstance(it, UnitValues) for it in effects["by_unit"]]]
    for name, design in plan.experiments.items():
        if not pools_of(name, design, plan.analysis):
            continue
        tested = given[given["experiment"] == name]
        for contrast in tested["contrast"].unique():
            for pool in pools_of(name, as_tested(design, contrast), plan.analysis):
                own = (effects["experiment"] == name) & (effects["contrast"] == contrast)
                own &= effects["model"] == pool.model
                own &= effects["condition"].isin([cell.name for cell in pool.cells])
                if rows := records(tested[own[tested.index]]):
                    added.append(pooled_row(pool, rows, plan.analysis.alpha))
                    cells = own & effects["primary"]
                    effects.loc[cells, ["primary", "scope", "pooled_in"]] = [False, None, pool.name]
    return stacked([effects, pd.DataFrame(added)])


def pooled_row(pool: Pool, rows: list[TableRow], alpha: float) -> TableRow:
    cells = pd.DataFrame(rows).reindex(columns=[*Estimate().row(), "provisional", "scope"])
    units: list[UnitValues] = [row["by_unit"] for row in rows]
    by_name = {cell.name: cell for cell in pool.cells}
    sampled = [
        np.array([getattr(by_name[row["condition"]], factor) for row in rows])
        for factor, count in pool.levels.items()
        if count >= CROSSED
    ]
    # The weakest cell's claim is the narrowest.
    weakest = records(cells.fillna({"scope": ""}).sort_values("p", ascending=False))[0]
    values = _table(units, [it.values for it in units])
    scale = replace(units[0].scale, step=min(it.scale.step for it in units) / len(units))
    errors = cells[["se", "df"]].to_numpy(float)
    common = Part(fmean(it.common.variance for it in units), min(it.common.df for it in units))
    like = replace(units[0], scale=scale, common=common)
    test = partial(pooled_test, like=like, sampled=sampled, errors=errors, unit=weakest["unit"])
    result = test(values, alpha)
    if any(it.extremes for it in units):
        ends = zip(*(it.extremes or (it.values, it.values) for it in units), strict=True)
        least, most = (_table(units, end) for end in ends)
        result = with_worst_case(result, test, (least, most), alpha, MISSING)
    else:
        result = beside_student(result, (scale.low, scale.high), rows[0]["scale"] == "raw", alpha)
    said = cells[["caution", "would_settle"]].fillna("").itertuples(index=False, name=None)
    doubts = [
        [own] if it.doubts is None else it.doubts for it, own in zip(units, said, strict=True)
    ]
    for cause, would_settle in dict.fromkeys(it for own in doubts for it in own):
        result = result.doubting(cause, would_settle)
    if cells["p"].isna().all() and result.unit == weakest["unit"]:
        result = result.untestable(weakest["note"])
    if lost := len(pool.cells) - int(cells["estimate"].notna().sum()):
        result = result.noting(f"Cells left out, for want of an estimate: {lost}.")
    reach = " and ".join(
        f"{factor}s like these" if count >= SAMPLE else f"these {count} {factor}s"
        for factor, count in pool.levels.items()
    )
    return {
        **{name: rows[0][name] for name in ALIKE},
        **result.row(),
        **{name: cells[name].mean() for name in ("focal_mean", "reference_mean")},
        **variation(values, errors[:, 0], like.grouping),
        OF_SHARES: rows[0].get(OF_SHARES),
        "condition": pool.name,
        "method": POOLED,
        "engine": "scipy",
        "primary": True,
        "provisional": bool(cells["provisional"].any()),
        "simulated": any(row["simulated"] for row in rows),
        "scope": f"{weakest['scope']}, with {reach}".removeprefix(", "),
        "pooled_over": " and ".join(pool.levels),
        "levels": len(pool.cells) - lost,
    }


def _table(units: Sequence[UnitValues], values: Sequence[Floats]) -> Floats:
    """Cells by units."""
    rows = [pd.Series(own, list(it.names), float) for it, own in zip(units, values, strict=True)]
    return pd.concat(rows, axis=1).to_numpy().T


def pooled_test(
    table: Floats,
    alpha: float,
    like: UnitValues,
    sampled: Sequence[Floats],
    errors: Floats,
    unit: str,
) -> Estimate:
    """Tests the mean of a table of cells by units.

    `like` gives the units' scale, groups and common error. `sampled` has each cell's level, for
    each factor whose levels are a sample. `errors` has each cell's standard error and degrees of
    freedom, from its own test.
    """
    known = ~np.isnan(table)
    if not (used := known.any(axis=1)).any():
        return not_estimable("No cell has an estimate.")
    table, errors = table[used][:, known.any(axis=0)], errors[used]
    by_level = [pd.DataFrame(table).groupby(it[used]).mean().to_numpy() for it in sampled]
    scale, common = like.scale, [like.common] if like.common.variance > 0 else []
    grouping = (like.grouping or Grouping(np.zeros(known.shape[1], int))).among(known.any(axis=0))
    if is_crossed(table):
        means = np.nanmean(table, axis=0)
        shared = [
            part
            for it in by_level
            for part in shared_error(means, deviations_of(it), grouping=grouping)
        ]
        # A cell's own test may know of error that its units' spread does not show.
        seen = sum(it**2 * pd.DataFrame(own).sem(axis=1) ** 2 for it, own in grouping.split(table))
        unseen = errors[:, 0] ** 2 - np.asarray(seen) - like.common.variance
        if not sampled and (more := float(unseen[unseen > 0].sum()) / len(table) ** 2):
            shared = [Part(more, np.inf)]
        return groups_test(grouping.split(means), alpha, scale, unit, [*shared, *common])
    if grouping.weights[1:]:
        return not_estimable(f"Too few {unit} were seen in more than one cell.")
    # With one unit, or with units of their own, the cells are independent.
    if by_level:
        levels = ([(1.0, np.nanmean(it, axis=1))] for it in by_level)
        tests = [groups_test(it, alpha, scale, "levels", common) for it in levels]
        return max(tests, key=lambda it: it.se)
    mean = float(np.nanmean(table, axis=1).mean())
    if np.isnan(errors[:, 0]).any():
        return not_estimable("A cell could not be tested, so neither can their mean.", mean)
    parts = [Part((se / len(table)) ** 2, df if df > 0 else np.inf) for se, df in errors]
    return on_scale(student(mean, [*parts, *common], alpha), scale.low, scale.high).counting(
        len(table), "cells"
    )


def is_crossed(table: Floats) -> bool:
    """Whether at least two units were seen in more than one cell."""
    return int(((~np.isnan(table)).sum(axis=0) > 1).sum()) > 1


def variation(table: Floats, errors: Floats, grouping: Grouping | None = None) -> TableRow:
    """The SD of the true effect over cells and over units, with the noise taken out."""
    if grouping and grouping.weights[1:]:
        # A unit that lies in one group has no effect of its own.
        groups = [(it, pd.DataFrame(own)) for it, own in grouping.split(table)]
        effects = pd.DataFrame([it * own.mean(axis=1) for it, own in groups]).sum(skipna=False)
        chance = sum(it**2 * ((own - own.mean()).sem(axis=1) ** 2).mean() for it, own in groups)
        spread = np.maximum(effects.var(ddof=0) - chance, 0) * len(table) / max(1, len(table) - 1)
        return {"sd_levels": float(np.sqrt(spread)), "sd_units": nan}
    frame = pd.DataFrame(table)
    by_cell, by_unit = frame.mean(axis=1).dropna(), frame.mean(axis=0).dropna()
    noise = float(pd.Series(errors**2).mean()), nan
    if is_crossed(table):
        residuals = (frame - by_unit).sub(by_cell - by_cell.mean(), axis=0).to_numpy()
        df = max(1, int(frame.count().sum()) - len(by_cell) - len(by_unit) + 1)
        residual = float(np.nansum(residuals**2)) / df
        noise = residual / len(by_unit), residual / len(by_cell)
    sds = np.sqrt(np.maximum(np.array([by_cell.var(), by_unit.var()]) - noise, 0))
    return {"sd_levels": float(sds[0]), "sd_units": float(sds[1])}
