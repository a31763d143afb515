"""The analysis of a kind that gives only a value for each unit: a t test over those values."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from retold.statistics.effects import effect_row
from retold.statistics.estimate import Estimate, Floats, not_estimable
from retold.statistics.frames import Cell, flags, split, stacked
from retold.statistics.missing import with_worst_case
from retold.statistics.plan import AnalysisPlan
from retold.statistics.pooling import UnitValues
from retold.statistics.t_tests import Scale, groups_test, on_scale
from retold.statistics.unit_values import GROUP, sides_of, table_of, unit_values
from retold.study.pools import pools_of
from retold.study.reach import COPIES, Units, as_tested, out_of_reach, units_of
from retold.study.records import Experiment
from retold.tables.catalogue import OBSERVED
from retold.tables.columns import TableRow
from retold.tables.files import in_parts

INPUTS = ("conditions", "responses")
METHOD = "units"
FEWER_LOST = "Read their replies, change the prompt so that fewer are lost, and run it again."
NUMBERS = ["mean", "least", "most", "baseline"]
# The independent units of each group on one side of a test, with the columns NUMBERS.
Side = Sequence[pd.DataFrame]


def analyse(tables: Mapping[str, pd.DataFrame], plan: AnalysisPlan) -> dict[str, pd.DataFrame]:
    return {"effects": pd.DataFrame([row for row, _ in unit_tests(tables, plan)])}


def unit_tests(
    tables: Mapping[str, pd.DataFrame], plan: AnalysisPlan
) -> Iterator[tuple[TableRow, list[pd.DataFrame]]]:
    """Each row of `effects`, with the units on each of its sides."""
    made_up = tables["conditions"][flags(tables["conditions"]["simulated"])]
    simulated = {key for key, _ in split(made_up, *Cell._fields)}
    alpha = plan.analysis.alpha
    for name, design in plan.experiments.items():
        copying = {(model, condition) for own, model, condition in plan.copying if own == name}
        for contrast, values in values_in(tables, name, design).items():
            units = units_for(design, contrast)
            pools = pools_of(name, as_tested(design, contrast), plan.analysis)
            pooled = {it for pool in pools for it in pool.cells}
            for condition, sides in sides_of(values, design, units).items():
                cell = Cell(name, condition.model, condition.name)
                cells = {cell, *((name, *it) for s in sides for it, _ in split(s, *GROUP[:2]))}
                groups = [independent(side, units, copying) for side in sides]
                result = tested(groups, units, alpha)
                if any(are_copies(it, units, copying) for s in sides for it, _ in split(s, *GROUP)):
                    result = result.noting(COPIES)
                # A cell that is too small alone may still be large enough in its pool.
                if condition not in pooled:
                    size = f"{result.n} {result.unit}"
                    result = result.untestable(out_of_reach(result.least_p, alpha, size))
                row = effect_row(
                    cell,
                    contrast,
                    result,
                    method=METHOD,
                    coder="answer",
                    simulated=bool(cells & simulated),
                    scale="proportion" if are_shares(units) else "raw",
                    scope=f"in {units.name} like these",
                    by_unit=_for_pool(groups, units, result, cell) if condition in pooled else None,
                )
                yield row, sides


def values_in(
    tables: Mapping[str, pd.DataFrame], name: str, design: Experiment
) -> dict[str, pd.DataFrame]:
    columns = list(OBSERVED[table_of(design)])
    parts = in_parts(tables, table_of(design), columns)
    rows = stacked(part[part["experiment"] == name] for part in parts)
    return unit_values(rows.reindex(columns=columns), design)


def units_for(design: Experiment, contrast: str) -> Units:
    units = units_of(design, contrast)
    assert units is not None
    return units


def are_shares(units: Units) -> bool:
    """Whether the values are proportions, or differences between two."""
    return units.low >= -1 and units.high <= 1 and not units.counts


def scale_of(units: Units) -> Scale:
    """What a unit's value can be, once `against` or its baseline is taken from it."""
    if units.baseline:
        return Scale(units.low - units.high, units.high - units.low, units.step)
    return Scale(units.low - units.against, units.high - units.against, units.step)


def are_copies(group: tuple[str, ...], units: Units, copying: Collection[tuple[str, str]]) -> bool:
    return units.repeated and group[:2] in copying and group[2] not in units.varied


def independent(
    values: pd.DataFrame, units: Units, copying: Collection[tuple[str, str]] = ()
) -> Side:
    """Within each group, copies count as one unit, and so do units that share a person."""
    return [
        own[NUMBERS]
        .groupby(np.full(len(own), "") if are_copies(group, units, copying) else _by_people(own))
        .mean()
        for group, own in split(values, *GROUP)
    ] or [values[NUMBERS]]


def _by_people(values: pd.DataFrame) -> np.ndarray:
    """For each unit, the name of the first that is linked to it through participants."""
    names, people = values["unit"].to_numpy(), values["people"].reset_index(drop=True).explode()
    if (people := people.dropna()).empty:
        return names
    places = people.index.to_numpy(), pd.factorize(people)[0]
    took_part = coo_array((np.ones(len(people)), places), shape=(len(names), places[1].max() + 1))
    group = connected_components(took_part @ took_part.T, directed=False)[1]
    return np.asarray(names[np.unique(group, return_index=True)[1][group]])


def effects_of(group: pd.DataFrame, units: Units) -> Floats:
    """Each unit's value, less what no effect would give."""
    return np.asarray(group["mean"] - group["baseline"] - units.against)


def tested(sides: Sequence[Side], units: Units, alpha: float) -> Estimate:
    """The t test of one side, or Welch's of two. Its interval allows for whatever is missing."""
    signs = zip((1, -1), sides, strict=False)
    weighted = [(sign / len(side), group) for sign, side in signs for group in side]

    def test(given: Sequence[tuple[float, Floats]], level: float) -> Estimate:
        return groups_test(given, level, scale_of(units), units.name)

    given = [(weight, effects_of(group, units)) for weight, group in weighted]
    result = test(given, alpha)
    if len(given) > len(sides) and min(np.count_nonzero(~np.isnan(it)) for _, it in given) < 2:
        reason = f"Each of the {len(given)} groups in the test needs at least two {units.name}."
        result = not_estimable(reason, result.estimate).counting(result.n or 0, units.name)
    result = _described(result, sides, units)
    if result.p <= alpha:
        result = _allowing_for_a_run(result, weighted, units, alpha)
    every = pd.concat(group for _, group in weighted)
    if not (every["least"] < every["most"]).any():
        return result
    if lost := int(every["mean"].isna().sum()):
        result = result.noting(f"{lost:,} of {len(every):,} {units.name} gave no value.")
    least, most = (
        [(w, it[ends[w < 0]].to_numpy() - units.against) for w, it in weighted]
        for ends in (("least", "most"), ("most", "least"))
    )
    doubt = f"What is missing from the {units.name} could explain this result.", FEWER_LOST
    return with_worst_case(result, test, (least, most), alpha, doubt)


def _described(result: Estimate, sides: Sequence[Side], units: Units) -> Estimate:
    def moments(side: Side, column: str = "mean") -> tuple[float, float]:
        known = [it.dropna()[column] for it in side]
        return float(np.mean([it.mean() for it in known])), float(pd.concat(known).std())

    other = moments(sides[0], "baseline") if units.baseline else (units.against, np.nan)
    (mean, sd), (base, base_sd) = moments(sides[0]), moments(sides[1]) if sides[1:] else other
    return replace(result, focal_mean=mean, focal_sd=sd, reference_mean=base, reference_sd=base_sd)


def _allowing_for_a_run(
    result: Estimate, weighted: Sequence[tuple[float, pd.DataFrame]], units: Units, alpha: float
) -> Estimate:
    """Doubts a result whose shares are mostly 0 or 1, if two more of each would undo it.

    Four coins all fall alike one time in eight, which a t test would call significant. The added
    units are those of Agresti and Caffo (2000).
    """
    shares = [(weight, group["mean"].dropna().to_numpy()) for weight, group in weighted]
    every = np.concatenate([it for _, it in shares])
    if (units.low, units.high) != (0, 1) or np.mean(np.minimum(every, 1 - every) < 0.1) <= 0.5:
        return result
    added = [0, 1] * (1 if shares[1:] else 2)
    test = groups_test([(weight, np.append(it, added)) for weight, it in shares], alpha)
    null = 0 if units.factor else result.reference_mean
    low, high = min(result.ci_low, test.ci_low - null), max(result.ci_high, test.ci_high - null)
    if not low <= 0 <= high:
        return result
    cause = f"Most {units.name} went wholly one way, and so few could have fallen so by chance."
    result = replace(result, ci_low=low, ci_high=high)
    ends = (-1, 1) if units.factor or units.baseline else (-null, 1 - null)
    return on_scale(result, *ends).doubting(cause, f"Run a new study with more {units.name}.")


def _for_pool(sides: Sequence[Side], units: Units, result: Estimate, cell: Cell) -> UnitValues:
    """A test of several groups enters its pool as one estimate, with the error that it has."""
    scale, ends = scale_of(units), None
    if sum(map(len, sides)) == 1:
        ((own,),) = sides
        if (own["least"] < own["most"]).any():
            ends = own["least"].to_numpy() - units.against, own["most"].to_numpy() - units.against
        return UnitValues(list(own.index), effects_of(own, units), scale, ends, doubts=())
    if result.bound_low < result.bound_high:
        ends = np.array([result.bound_low]), np.array([result.bound_high])
    if units.factor:
        scale = Scale(units.low - units.high, units.high - units.low)
    scale = replace(scale, step=units.step / max(1, result.n or 1), reached=False)
    return UnitValues([cell.condition], np.array([result.estimate]), scale, ends, doubts=())
