"""The analysis of a kind that gives only a value for each unit: a t test over those values."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from retold.statistics.effects import effect_row
from retold.statistics.estimate import Estimate, Floats
from retold.statistics.frames import Cell, flags, split, stacked
from retold.statistics.missing import with_worst_case
from retold.statistics.plan import AnalysisPlan
from retold.statistics.pooling import UnitValues
from retold.statistics.t_tests import Scale, mean_test
from retold.statistics.unit_values import unit_values
from retold.study.pools import pools_of
from retold.study.reach import COPIES, Units, out_of_reach, units_of
from retold.study.records import Experiment
from retold.tables.catalogue import OBSERVED
from retold.tables.files import in_parts

INPUTS = ("conditions", "responses")
METHOD = "units"
FEWER_LOST = "Read their replies, change the prompt so that fewer are lost, and run it again."


def analyse(tables: Mapping[str, pd.DataFrame], plan: AnalysisPlan) -> dict[str, pd.DataFrame]:
    parts = in_parts(tables, "responses", list(OBSERVED["responses"]))
    responses = stacked(part[part["experiment"].isin(plan.experiments)] for part in parts)
    responses = responses.reindex(columns=list(OBSERVED["responses"]))
    by_cell = {Cell(*key): own for key, own in split(responses, *Cell._fields)}
    made_up = tables["conditions"][flags(tables["conditions"]["simulated"])]
    simulated = {Cell(*key) for key, _ in split(made_up, *Cell._fields)}
    rows = []
    for name, design in plan.experiments.items():
        pooled = {it for pool in pools_of(name, design, plan.analysis) for it in pool.cells}
        for contrast in design.tests():
            units = units_for(design, contrast)
            for condition in design.cells():
                cell, alpha = Cell(name, condition.model, condition.name), plan.analysis.alpha
                own, copies = by_cell.get(cell, responses[:0]), cell in plan.copying
                copies &= units.repeated
                values = independent_values(own, design, contrast, copies)
                result = tested(values, units, alpha).noting(COPIES if copies else "")
                # A cell that is too small alone may still be large enough in its pool.
                if condition not in pooled:
                    size = f"{result.n} {result.unit}"
                    result = result.untestable(out_of_reach(result.least_p, alpha, size))
                rows.append(
                    effect_row(
                        cell,
                        contrast,
                        result,
                        method=METHOD,
                        coder="answer",
                        simulated=cell in simulated,
                        scale="proportion" if are_shares(units) else "raw",
                        scope=f"in {units.name} like these",
                        by_unit=values,
                    )
                )
    return {"effects": pd.DataFrame(rows)}


def units_for(design: Experiment, contrast: str) -> Units:
    units = units_of(design, contrast)
    assert units is not None
    return units


def are_shares(units: Units) -> bool:
    """Whether the values are proportions, or differences between two."""
    return units.low >= -1 and units.high <= 1


def scale_of(units: Units) -> Scale:
    """What a unit's value can be, once `against` is taken from it."""
    return Scale(units.low - units.against, units.high - units.against, units.step)


def independent_values(
    responses: pd.DataFrame, design: Experiment, contrast: str, copies: bool = False
) -> UnitValues:
    """One cell's values, less `against`. Copies, and units that share a person, count as one."""
    units = units_for(design, contrast)
    values, scale = unit_values(responses, design, contrast) - units.against, scale_of(units)
    groups = pd.Index([""] * len(values)) if copies else _sharing_people(responses, values.index)
    known, least, most = (
        it.groupby(groups).mean()
        for it in (values, values.fillna(scale.low), values.fillna(scale.high))
    )
    extremes = (least.to_numpy(), most.to_numpy()) if values.isna().any() else None
    return UnitValues(list(known.index), known.to_numpy(), scale, extremes, doubts=())


def _sharing_people(responses: pd.DataFrame, units: pd.Index) -> pd.Index:
    """For each unit, the name of the first that is linked to it through participants."""
    known = responses[responses["participant"].notna()]
    if known.empty:
        return units
    places = units.get_indexer(pd.Index(known["unit"])), pd.factorize(known["participant"])[0]
    took_part = coo_array((np.ones(len(known)), places), shape=(len(units), places[1].max() + 1))
    group = connected_components(took_part @ took_part.T, directed=False)[1]
    return units[np.unique(group, return_index=True)[1][group]]


def tested(values: UnitValues, units: Units, alpha: float) -> Estimate:
    """The t test, with an interval that allows for any value of the units that have none."""

    def test(given: Floats, level: float) -> Estimate:
        return mean_test(given, level, values.scale, units.name)

    levels = pd.Series(values.values + units.against)
    result = replace(
        test(values.values, alpha),
        focal_mean=levels.mean(),
        focal_sd=levels.std(),
        reference_mean=units.against,
    )
    if values.extremes is None:
        return result
    if lost := int(levels.isna().sum()):
        result = result.noting(f"{lost:,} of {len(levels):,} {units.name} gave no value.")
    doubt = f"The {units.name} that gave no value could explain this result.", FEWER_LOST
    return with_worst_case(result, test, values.extremes, alpha, doubt)
